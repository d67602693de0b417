#pragma once

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/result.h>
#include "engines/files/arrow_module.h"

namespace lockstep::arrow_module {

using Cause = files::ArrowFailure::Cause;

// Arrow calls a malformed page an I/O error too, so only one from the system or from S3 is taken
// for that.
inline void check(const arrow::Status& status) {
  if (!status.ok()) {
    const bool is_storage = status.message().find("AWS Error") != std::string::npos ||
                            status.ToString().find("[errno") != std::string::npos;
    throw files::ArrowFailure(is_storage ? Cause::storage : Cause::content,
                              status.ToStringWithoutContextLines());
  }
}

template <typename T>
T checked(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

inline void export_schema(const arrow::Schema& schema, columnar::ArrowSchema* out) {
  check(arrow::ExportSchema(schema, reinterpret_cast<ArrowSchema*>(out)));
}

inline bool pass_on(const arrow::RecordBatch& batch,
                    const files::BatchFile::BatchHandler& handler) {
  columnar::Imported<columnar::ArrowArray> array;
  check(arrow::ExportRecordBatch(batch, reinterpret_cast<ArrowArray*>(array.get())));
  return handler(*array);
}

}  // namespace lockstep::arrow_module
