#include "rows/native_value.h"

#include "base/text.h"
#include "base/utf8.h"
#include "value/collections.h"
#include "value/reading.h"
#include "value/syntax.h"
#include "value/temporal.h"

namespace lockstep::inline rows {
namespace {

std::optional<Value> native_text(const Value& text, const ColumnType& type, std::string& storage) {
  if (type.kind == Kind::uuid) {
    return read_uuid(text.bytes, storage);
  }
  if (type.kind != Kind::text) {
    return std::nullopt;
  }
  const size_t width = type.padded ? type.length.value_or(0) : 0;
  storage = text.bytes;
  storage.append(width - std::min(width, count_code_points(storage)), ' ');
  return Value::of_text(storage);
}

std::optional<Value> native_number(const Value& number, Kind kind, std::string& storage) {
  if (kind == Kind::decimal && is_finite_number(number)) {
    storage = to_text(number);
    return Value::of_bytes(Tag::decimal, storage);
  }
  if (kind == Kind::boolean && number.tag == Tag::integer && number.integer >> 1 == 0) {
    return Value::of_boolean(number.integer == 1);
  }
  const bool whole = number.tag == Tag::integer ||
                     number.bytes.find_first_not_of("0123456789") == std::string_view::npos;
  return kind == Kind::integer && whole ? std::optional(number) : std::nullopt;
}

std::optional<Value> native_moment(Value moment, Kind kind, const TimeZone& zone) {
  if (moment.is_endless() || date_of(moment.integer).year < 1 ||
      date_of(moment.integer).year > 9999) {
    return std::nullopt;
  }
  if (moment.tag == Tag::instant && kind != Kind::instant) {
    moment.integer = zone.to_wall(moment.integer);
    moment.tag = Tag::timestamp;
  }
  if (kind != Kind::date) {
    return is_moment(kind) ? std::optional(moment) : std::nullopt;
  }
  moment.tag = Tag::date;
  return seconds_into_day(moment.integer) == 0 && moment.picoseconds == 0 ? std::optional(moment)
                                                                          : std::nullopt;
}

// Only a column's affinity keeps SQLite from holding a number as text.
std::optional<Value> native_dynamic(const Value& canonical, Kind kind, Family family) {
  const bool has_one_spelling =
      canonical.tag == Tag::integer
          ? family == Family::natural || kind == Kind::integer || kind == Kind::decimal
          : family == Family::natural || (family == Family::text && kind == Kind::text);
  return has_one_spelling && canonical.tag != Tag::decimal ? std::optional(canonical)
                                                           : std::nullopt;
}

// Its canonical form would lose the scale of each element.
bool is_decimal_array(const ColumnType& type) {
  return type.element && type.element->kind == Kind::decimal;
}

bool have_one_element_syntax(const ColumnType& source, const ColumnType& target) {
  return source.element && target.element && !source.dynamic &&
         source.element->syntax != Syntax::none && source.element->syntax == target.element->syntax;
}

// The settings that loosen a comparison must not alter what is written, except to fit the target.
Form writing_form(const PlannedColumn& column, bool is_key) {
  Form form = column.forms[source_side];
  const ValueSettings declared = std::exchange(form.settings, {});
  const ColumnType& target = column.columns[target_side]->type;
  const std::optional<int> scale = is_number(target.kind) ? std::nullopt : target.scale;
  // Text that is read as another type has no spelling of its own to keep.
  const bool is_retyped = form.family != Family::text && form.family != Family::natural &&
                          form.family != Family::binary;
  form.settings.trim_strings = (is_key || is_retyped) && declared.trim_strings;
  form.settings.empty_is_null = is_retyped && declared.empty_is_null;
  form.settings.zero_date_is_null = declared.zero_date_is_null;
  form.keep_floats = false;
  // Engines differ in whether they cut or round a time, so it is not left to them.
  if (scale && (declared.timestamp_precision || column.tolerance)) {
    const int compared = declared.timestamp_precision.value_or(*scale);
    form.settings.timestamp_precision = std::max(*scale, compared);
    form.settings.round_timestamps =
        !declared.timestamp_precision || (declared.round_timestamps && *scale <= compared);
  }
  return form;
}

}  // namespace

std::optional<Value> native_key_part(const Value& canonical, const ColumnType& type,
                                     const Form& form, std::string& storage) {
  if (canonical.is_null()) {
    return canonical;
  }
  if (type.dynamic) {
    return native_dynamic(canonical, type.kind, form.family);
  }
  if (canonical.tag == Tag::text) {
    return native_text(canonical, type, storage);
  }
  if (canonical.is_number()) {
    return native_number(canonical, type.kind, storage);
  }
  if (canonical.is_moment()) {
    return native_moment(canonical, type.kind, form.zone);
  }
  if (type.kind == Kind::binary) {
    return Value::of_bytes(Tag::binary, canonical.bytes);
  }
  return canonical.tag == Tag::uuid && type.kind == Kind::uuid ? std::optional(canonical)
                                                               : std::nullopt;
}

TargetValue::TargetValue(const PlannedColumn& column, bool is_key)
    : source_(column.columns[source_side]->type),
      target_(column.columns[target_side]->type),
      zone_(column.forms[target_side].zone),
      strips_padding_(source_.padded && !is_key),
      canonicalize_(writing_form(column, is_key)) {}

Value TargetValue::operator()(const Value& source) {
  if (canonicalize_.form().syntax != Syntax::none) {
    return in_syntax(source);
  }
  const Family family = canonicalize_.form().family;
  const bool keeps_spelling =
      ((family == Family::json || family == Family::array) && target_.kind != Kind::array &&
       source.tag == Tag::text) ||
      target_.kind == Kind::bits || (is_decimal_array(source_) && is_decimal_array(target_)) ||
      have_one_element_syntax(source_, target_) ||
      (source_.dynamic && target_.dynamic && zone_.is_utc() &&
       canonicalize_.form().zone.is_utc()) ||
      (family == Family::binary && target_.kind == Kind::text && source.tag == Tag::text);
  if (keeps_spelling) {
    return strips_padding_ && source.tag == Tag::text ? Value::of_text(trim_end(source.bytes, ' '))
                                                      : source;
  }
  const Value canonical = canonicalize_(source);
  if (canonical.is_number()) {
    return from_number(source.tag == Tag::decimal && is_finite_number(source) ? source : canonical);
  }
  if (canonical.is_moment()) {
    return from_moment(canonical);
  }
  if (canonical.tag == Tag::uuid && target_.kind == Kind::binary) {
    return Value::of_bytes(Tag::binary, canonical.bytes);
  }
  const bool is_text =
      canonical.tag == Tag::json || (canonical.tag == Tag::binary && target_.kind == Kind::text);
  return is_text ? Value::of_text(canonical.bytes) : canonical;
}

// What the canonical form drops is kept where it can be: '1 day' for '24:00:00', and a set's order.
Value TargetValue::in_syntax(const Value& source) {
  if (source.tag == Tag::text && source_.syntax == target_.syntax && !source_.dynamic) {
    return source;
  }
  if (source.tag == Tag::text && source_.syntax == Syntax::set && target_.syntax != Syntax::set) {
    return Value::of_text(storage_ = write_json_strings(read_set(source.bytes)));
  }
  return spelt_for(target_, canonicalize_.form().syntax, canonicalize_(source), storage_);
}

bool TargetValue::moves_skipped_time(const Value& source) const {
  Form as_written = canonicalize_.form();
  const TimeZone zone = std::exchange(as_written.zone, {});
  if (zone.is_utc() || source_.kind == Kind::instant || as_written.family == Family::date) {
    return false;
  }
  Canonicalizer read_wall(as_written);
  Canonicalizer read_zoned(canonicalize_.form());
  const Value wall = read_wall(source);
  const Value moment = read_zoned(source);
  // Text with an offset of its own reads the same in every zone.
  return moment.tag == Tag::instant && moment.integer != wall.integer &&
         zone.to_wall(moment.integer) != wall.integer;
}

// A decimal keeps its written scale, and a float is given exactly. An integer column gets the
// nearest whole number, which a scale or a tolerance may accept.
Value TargetValue::from_number(const Value& canonical) {
  storage_ = to_text(canonical);
  if (is_float(target_.kind)) {
    return read_number(storage_, target_.kind).value_or(canonical);
  }
  if (target_.kind == Kind::text) {
    return Value::of_text(storage_);
  }
  if (std::optional<Decimal> number = Decimal::parse(storage_);
      number && target_.kind == Kind::integer && !target_.dynamic && !number->is_whole()) {
    number->round(0);
    number->write(storage_);
    return canonicalize_(Value::of_bytes(Tag::decimal, storage_));
  }
  return target_.kind == Kind::decimal ? canonical : canonicalize_(canonical);
}

Value TargetValue::from_moment(Value canonical) const {
  if (canonical.tag == Tag::instant && target_.kind != Kind::instant && !canonical.is_endless()) {
    canonical.integer = zone_.to_wall(canonical.integer);
    canonical.tag = Tag::timestamp;
  }
  return canonical;
}

}  // namespace lockstep::inline rows
