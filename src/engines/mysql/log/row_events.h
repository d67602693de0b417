#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "source/table.h"

// The events of the binary log that carry rows. They have types but no names.
namespace lockstep::mysql {

struct LoggedType {
  uint8_t code = 0;   // One of the protocol's MYSQL_TYPE_ numbers. CHAR has its real one.
  uint16_t size = 0;  // Its bytes, those of its length, or its digits; see `read_table_map`.
  uint8_t scale = 0;
};

struct TableMap {
  uint64_t id = 0;
  TableName name;
  std::vector<LoggedType> types;  // Empty if one is not known, so that no row can be read.
};

// These take what follows an event's header, without a checksum.
TableMap read_table_map(std::string_view body);
uint64_t table_id_of(std::string_view rows_body);

struct LoggedCell {
  bool is_present = false;  // A server may log only the columns that it needs.
  bool is_null = false;
  std::string_view bytes;  // Without their length.

  bool operator==(const LoggedCell&) const = default;
};

using RowImage = std::span<const LoggedCell>;

struct RowsFormat {
  bool has_extra_data = false;  // As in MySQL's second version.
  bool has_two_images = false;  // As in an update.
};

// Gives each row's images. The second is empty unless the format has two.
void for_each_row(std::string_view body, RowsFormat format, const TableMap& table,
                  const std::function<void(RowImage, RowImage)>& visit);

// The bytes that so many digits of a DECIMAL take.
size_t decimal_bytes(size_t digits);

}  // namespace lockstep::mysql
