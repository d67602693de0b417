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
  ChildProcess exporter({python, "-B", "-c", kExporter, source, std::string(engine.model_dialect()),
                         std::string(engine.model_writer())},
                        {.log = folder.file("log"), .result = folder.file("result")});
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
