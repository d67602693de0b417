#pragma once

#include <map>
#include <optional>
#include <string>

#include "engines/mysql/client.h"
#include "sql/repair_target.h"

namespace lockstep::mysql {

// Tells what a table's columns would make of values, under the strict mode of a repair. No CAST
// stores as a column does, so this goes by the rules of each type, and asks the server only about
// character sets, JSON and its plugins' types.
class Rehearsal {
 public:
  Rehearsal(Client& client, const TableName& table);

  // RepairTarget::rehearse.
  StoredValues operator()(const Column& column, std::span<const Value> values) const;

  // As information_schema.COLUMNS has it.
  struct Definition {
    std::string type;  // Without its parameters.
    std::string charset;
    int64_t characters = 0;
    int64_t bytes = 0;
    int64_t precision = 0;
    std::optional<int64_t> scale;
    bool is_auto_increment = false;
  };

 private:
  using Stored = std::optional<std::string>;

  Stored store(const Column& column, const Value& value) const;
  Stored store_text(const Column& column, const Value& value) const;
  Stored store_moment(const Column& column, Value value) const;
  Stored store_irregular_date(const Column& column, std::string_view text) const;
  Stored store_json(const Column& column, const Value& value) const;
  Stored store_other(const Column& column, const Value& value) const;
  bool takes_geometry(const Column& column, const std::string& bytes) const;
  std::optional<Client::TextRow> ask(const std::string& select_list) const;

  Client& client_;
  TableName table_;
  std::map<std::string, Definition> definitions_;
  std::string server_mode_;
  int64_t last_timestamp_ = 0;
};

}  // namespace lockstep::mysql
