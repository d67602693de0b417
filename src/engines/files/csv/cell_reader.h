#pragma once

#include <string>

#include "engines/files/csv/spellings.h"
#include "engines/files/csv/tokenizer.h"
#include "source/table.h"
#include "value/value.h"

namespace lockstep::csv {

// Turns one column's cells into values, by the type that the column has taken from its partner.
// Most stay text, which the comparison reads as that type.
class CellReader {
 public:
  CellReader(const Column& column, const Options& options, bool may_quote_values);

  // Sets the tag and the bytes alone: copying a whole value took a third of a run. They may point
  // into this object, until the next call. Throws AMBIGUOUS_VALUE.
  void read(const Cell& cell, Value& out) {
    if (!cell.quoted && ((cell.text.empty() && empty_is_null_) ||
                         (null_text_ != nullptr && cell.text == *null_text_))) {
      out.tag = Tag::null;
      out.bytes = {};
    } else if (is_verbatim_) {
      out.tag = Tag::text;
      out.bytes = {cell.text.data(), cell.text.size()};
    } else {
      read_typed(cell, out);
    }
  }

 private:
  void read_typed(const Cell& cell, Value& out);
  std::string_view binary(std::string_view text);
  std::string_view interval(std::string_view text);
  std::string_view container(std::string_view text);
  std::string_view number(std::string_view text);
  std::string_view moment(std::string_view text);
  std::string_view untyped(std::string_view text);
  Error ambiguous(std::string_view text, std::string_view why) const;

  const Column* column_;
  const Options* options_;
  const std::string* null_text_;
  bool may_quote_values_;
  bool empty_is_null_;
  bool is_verbatim_;
  std::string storage_;
};

// The option that would give the cell another spelling, if one would and it is unset.
std::string_view option_for(std::string_view cell, const Options& options);

}  // namespace lockstep::csv
