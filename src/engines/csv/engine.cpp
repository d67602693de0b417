#include "engines/csv/engine.h"

#include "engines/csv/files.h"
#include "engines/csv/source.h"

namespace lockstep::csv {

Engine engine() {
  return {.name = "csv",
          .schemes = {"csv"},
          .address = Engine::Address::encoded_path,
          .claims_path = is_csv_path,
          .open = open_files,
          .verifications = {
              {"csv", "CSV", "csv:///", Tested::not_applicable, Tested::not_applicable, ""}}};
}

}  // namespace lockstep::csv
