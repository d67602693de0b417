#include <array>
#include <nlohmann/json.hpp>

#include "base/child_process.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "schema/engine.h"

namespace lockstep::schema {
namespace {

constexpr size_t kLargestOutput = size_t{256} << 20;
constexpr size_t kLongestMessage = 4000;

constexpr const char* kExporter =
#include "states/export_models.py.inc"
    ;

// The name of each module, then its text. Linux takes at most 128 KiB in one argument.
// clang-format off
constexpr std::array kMetaModules{
    "lockstep_meta",
#include "states/lockstep_meta/__init__.py.inc"
    ,
    "lockstep_meta.additions",
#include "states/lockstep_meta/additions.py.inc"
    ,
    "lockstep_meta.clickhouse",
#include "states/lockstep_meta/clickhouse.py.inc"
    ,
    "lockstep_meta.clickhouse_dictionaries",
#include "states/lockstep_meta/clickhouse_dictionaries.py.inc"
    ,
    "lockstep_meta.clickhouse_storage",
#include "states/lockstep_meta/clickhouse_storage.py.inc"
    ,
    "lockstep_meta.clickhouse_views",
#include "states/lockstep_meta/clickhouse_views.py.inc"
    ,
    "lockstep_meta.dialects",
#include "states/lockstep_meta/dialects.py.inc"
    ,
    "lockstep_meta.fields",
#include "states/lockstep_meta/fields.py.inc"
    ,
    "lockstep_meta.keys",
#include "states/lockstep_meta/keys.py.inc"
    ,
    "lockstep_meta.models",
#include "states/lockstep_meta/models.py.inc"
    ,
    "lockstep_meta.mysql",
#include "states/lockstep_meta/mysql.py.inc"
    ,
    "lockstep_meta.postgres",
#include "states/lockstep_meta/postgres.py.inc"
    ,
    "lockstep_meta.sqlite",
#include "states/lockstep_meta/sqlite.py.inc"
    ,
    "lockstep_meta.vocabulary",
#include "states/lockstep_meta/vocabulary.py.inc"
    ,
};
// clang-format on

std::string find_python(const std::string& wanted) {
  std::vector<std::string> candidates{wanted};
  if (wanted.empty()) {
    const std::string environment = environment_variable("VIRTUAL_ENV");
    candidates = {environment.empty() ? "python3" : environment + "/bin/python", "python3",
                  "python"};
  }
  for (const std::string& candidate : candidates) {
    if (const auto path = find_program(candidate)) {
      return *path;
    }
  }
  throw make_error("PYTHON_NOT_FOUND",
                   "cannot find {}; activate the models' environment, or give --python PATH",
                   wanted.empty() ? "Python" : wanted);
}

Declaration to_declaration(const nlohmann::json& exported, const std::string& source,
                           PythonDefaults defaults) {
  Declaration declaration{.from_models = true,
                          .python_defaults_are_optional = defaults == PythonDefaults::accept};
  for (const auto& statement : exported.at("statements")) {
    declaration.files.push_back(
        {.name = fmt::format("{} ({})", source, statement.at("about").get<std::string>()),
         .text = statement.at("sql")});
  }
  for (const auto& entry : exported.value("stated", nlohmann::json::array())) {
    declaration.stated.push_back({entry.at(0), entry.at(1), entry.at(2)});
  }
  if (defaults != PythonDefaults::ignore) {
    for (const auto& entry : exported.at("defaults")) {
      declaration.python_defaults.push_back({.schema = entry.at("schema"),
                                             .table = entry.at("table"),
                                             .column = entry.at("column"),
                                             .literal = entry.at("literal")});
    }
  }
  return declaration;
}

}  // namespace

Declaration export_models(const std::string& source, const Engine& engine,
                          const ModelOptions& options, const std::stop_token& stop) {
  const std::string python = find_python(options.python);
  const TemporaryFolder folder;
  std::vector<std::string> command{python, "-B", "-c", kExporter, source};
  command.emplace_back(engine.model_dialect());
  command.emplace_back(engine.model_writer());
  command.insert(command.end(), kMetaModules.begin(), kMetaModules.end());
  ChildProcess exporter(command, {.log = folder.file("log"), .result = folder.file("result")});
  const int code = exporter.wait(stop);
  const auto exported =
      nlohmann::json::parse(read_file(folder.file("result"), kLargestOutput), nullptr, false);
  if (code == 0 && exported.is_object()) {
    return to_declaration(exported, source, options.defaults);
  }
  const std::string log = read_file(folder.file("log"), kLargestOutput);
  const std::string_view end =
      trim(log).substr(trim(log).size() > kLongestMessage ? trim(log).size() - kLongestMessage : 0);
  throw make_error("MODELS_FAILED", "{} could not load the models of {}:\n{}", python, source,
                   end.empty() ? fmt::format("it exited with {} and no message", code) : end);
}

}  // namespace lockstep::schema
