#include "engines/files/engine.h"

#include "engines/files/source.h"

namespace lockstep::files {
namespace {

Verification read_whole(std::string_view engine, std::string_view title,
                        std::string_view location) {
  return {engine, title, location, Tested::not_applicable, Tested::not_applicable, ""};
}

}  // namespace

Engine engine() {
  return {.name = "csv",
          .schemes = {"csv", "parquet", "arrow", "jsonl"},
          .address = Engine::Address::encoded_path,
          .claims_path = is_files_path,
          .open = open_files,
          .verifications = {read_whole("csv", "CSV", "csv:///"),
                            read_whole("parquet", "Parquet", "parquet:///"),
                            read_whole("arrow", "Arrow", "arrow:///"),
                            read_whole("jsonl", "JSON Lines", "jsonl:///")}};
}

Engine s3_engine() { return {.name = "s3", .schemes = {"s3", "s3a"}, .open = open_files}; }

}  // namespace lockstep::files
