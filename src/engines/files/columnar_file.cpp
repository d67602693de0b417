#include "engines/files/columnar_file.h"

#include <algorithm>
#include "engines/columnar/decoder.h"
#include "engines/files/storage.h"

namespace lockstep::files {
namespace {

std::vector<columnar::Field> fields_of(BatchFile& file) {
  columnar::Imported<columnar::ArrowSchema> schema;
  file.describe(schema.get());
  return columnar::read_fields(*schema, file.raw_leaves());
}

// Decodes some of a file's columns into a scan's row.
class BatchScan {
 public:
  enum class Part { key, whole };

  BatchScan(const std::vector<columnar::Field>& fields, FileScan& scan, Part part) : scan_(scan) {
    const auto is_key = [&](const FileScan::Wanted& wanted) {
      return scan.is_sought && wanted.slot < scan.key_size;
    };
    std::vector<FileScan::Wanted> decoded = scan.wanted;
    std::erase_if(decoded,
                  [&](const auto& wanted) { return part == Part::key && !is_key(wanted); });
    for (const FileScan::Wanted& wanted : decoded) {
      if (wanted.place >= fields.size()) {
        throw make_error("DATA_CHANGED",
                         "it changed while it was read; run again once it is whole");
      }
      places_.push_back(static_cast<int>(wanted.place));
    }
    std::ranges::sort(places_);
    for (const FileScan::Wanted& wanted : decoded) {
      (is_key(wanted) ? keys_ : others_)
          .push_back({&fields[wanted.place], &scan.row[wanted.slot],
                      std::ranges::lower_bound(places_, wanted.place) - places_.begin()});
    }
  }

  // Calls `visit` with each sought row of the group in place, until that is false.
  template <typename Visit>
  void read(BatchFile& file, int group, const Visit& visit) {
    file.read(group, places_, [&](const columnar::ArrowArray& batch) {
      throw_if_cancelled(scan_.stop);
      for (int64_t row = batch.offset; row < batch.offset + batch.length; ++row) {
        decode(keys_, batch, row);
        if (!scan_.is_sought || scan_.is_sought(scan_.row)) {
          decode(others_, batch, row);
          if (!visit()) {
            return false;
          }
        }
      }
      return true;
    });
  }

  bool finds_any(BatchFile& file, int group) {
    bool is_found = false;
    read(file, group, [&] {
      is_found = true;
      return false;
    });
    return is_found;
  }

 private:
  struct Reader {
    const columnar::Field* field;
    Value* value;
    ptrdiff_t child;
    std::string storage;
  };

  static void decode(std::vector<Reader>& readers, const columnar::ArrowArray& batch, int64_t row) {
    for (Reader& reader : readers) {
      columnar::decode(*reader.field, *batch.children[reader.child], row, reader.storage,
                       *reader.value);
    }
  }

  FileScan& scan_;
  std::vector<int> places_;
  std::vector<Reader> keys_;
  std::vector<Reader> others_;
};

class ColumnarFile : public TableFile {
 public:
  ColumnarFile(std::string path, Format format) : path_(std::move(path)), format_(format) {
    with_file([this](BatchFile& file) {
      for (columnar::Field& field : fields_of(file)) {
        columns.push_back({.name = std::move(field.name), .type = std::move(field.type)});
      }
      estimated_rows = file.estimated_rows();
    });
  }

  void read(FileScan& scan) const override {
    with_file([&](BatchFile& file) {
      const std::vector<columnar::Field> fields = fields_of(file);
      BatchScan keys(fields, scan, BatchScan::Part::key);
      BatchScan rows(fields, scan, BatchScan::Part::whole);
      // Where most groups have no sought row, their keys alone are read.
      const bool are_rare =
          format_ == Format::parquet && scan.rows_per_sought * file.groups() > estimated_rows;
      for (int group = 0; group < file.groups() && scan.rows_left > 0; ++group) {
        if (!are_rare || keys.finds_any(file, group)) {
          rows.read(file, group, [&] {
            scan.pass_on();
            return scan.rows_left > 0;
          });
        }
      }
    });
  }

 private:
  void with_file(const std::function<void(BatchFile&)>& use) const {
    with_arrow([&](ArrowModule& arrow) {
      use(*(format_ == Format::parquet ? arrow.open_parquet(path_) : arrow.open_arrow(path_)));
    });
  }

  std::string path_;
  Format format_;
};

}  // namespace

std::unique_ptr<TableFile> open_columnar(const Entry& file, Format format) {
  return std::make_unique<ColumnarFile>(file.path, format);
}

}  // namespace lockstep::files
