#include "engines/clickhouse/selection.h"

#include <algorithm>

#include "base/text.h"
#include "engines/clickhouse/types.h"

namespace lockstep::clickhouse {
namespace {

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

// "sum" for AggregateFunction(sumIf, UInt8, UInt8). A number before it is the state's version.
std::string_view function_of(std::string_view type) {
  type.remove_prefix(
      std::min(type.find_first_not_of("0123456789, ", type.find('(') + 1), type.size()));
  type = type.substr(0, type.find_first_of(",()"));
  return type.substr(0, type.size() - (type.ends_with("If") ? 2 : 0));
}

// The final value is the better thing to compare, since it can face a plain column. But two sets
// of users may have one count, while the bytes of one set depend on how its parts were merged.
std::string aggregate_selection(const Column& column, const std::string& state) {
  const std::string_view function = function_of(column.type.name);
  std::string final_value = "finalizeAggregation(" + state + ")";
  if (is_among(function, {"count", "sum", "sumWithOverflow", "sumMap", "minMap", "maxMap",
                          "groupArray", "groupBitAnd", "groupBitOr", "groupBitXor"})) {
    return final_value;
  }
  if (is_among(function, {"min", "max", "any", "anyLast"})) {
    // A state that has seen no value is finalized as zero.
    return fmt::format("if(toString({0}) = toString(defaultValueOfArgumentType({0})), NULL, {1})",
                       state, final_value);
  }
  if (is_among(function, {"avg", "argMin", "argMax", "sumCount"})) {
    return "hex(toString(" + state + "))";
  }
  throw unreadable(fmt::format(
      "'{}' holds states of {}: different ones can have one final value, and equal ones different "
      "bytes. To compare the final values alone, select finalizeAggregation({})",
      column.name, function, state));
}

}  // namespace

std::string exact_selection(const Column& column, const std::string& reference) {
  const Type type = parse_type(column.type.name);
  if (!column.expression.empty() || !is_selected_as_text(type)) {
    return reference;
  }
  if (type.family == "AggregateFunction") {
    return aggregate_selection(column, reference);
  }
  if (type.layout == Layout::opaque && !type.parts.empty()) {
    throw unreadable(
        fmt::format("'{}' is {}, a part of which has only a text that two values can share",
                    column.name, type.name));
  }
  std::string text = "toString(" + reference + ')';
  if (type.family == "Geometry") {  // A ring and a line may have the same points.
    text = fmt::format("concat(toString(variantType({})), {})", reference, text);
  }
  return column.nullable ? fmt::format("if(isNull({}), NULL, {})", reference, text) : text;
}

}  // namespace lockstep::clickhouse
