#include "support/http_sql.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <stdexcept>
#include <vector>

#include "base/text.h"
#include "source/location.h"
#include "support/process.h"

namespace lockstep::test {
namespace {

std::vector<std::string> statements_of(const std::string& script) {
  std::vector<std::string> statements;
  std::string statement;
  for (const std::string& line : split(script + "\n;", '\n')) {
    const std::string_view text = trim(line);
    if (statement.empty() && (text.empty() || text == ";" || text.starts_with("--"))) {
      continue;
    }
    statement += line + '\n';
    if (text.ends_with(';')) {
      statements.emplace_back(trim_end(trim(statement), ';'));
      statement.clear();
    }
  }
  return statements;
}

std::string curl(std::vector<std::string> arguments, const std::string& input = "") {
  arguments.insert(arguments.begin(),
                   {"curl", "--silent", "--show-error", "--fail-with-body", "--noproxy", "*"});
  const Finished done = Process(arguments, {.input = input}).wait();
  if (done.code != 0) {
    throw std::runtime_error(done.err + done.out + input.substr(0, 300));
  }
  return done.out;
}

std::string rows_of(const nlohmann::json& page) {
  std::string text;
  for (const nlohmann::json& row : page.value("data", nlohmann::json::array())) {
    std::vector<std::string> cells;
    for (const nlohmann::json& cell : row) {
      cells.push_back(cell.is_string() ? cell.get<std::string>() : cell.dump());
    }
    text += join(cells, "\t") + '\n';
  }
  return text;
}

}  // namespace

std::string run_on_clickhouse(const std::string& server_url, const std::string& database,
                              const std::string& script) {
  const Location server = parse_location(server_url);
  const std::string url = fmt::format("http://{}:{}/?wait_end_of_query=1&database={}", server.host,
                                      server.port, percent_encode(database));
  std::string rows;
  for (const std::string& statement : statements_of(script)) {
    rows += curl({"--data-binary", "@-", url}, statement);
  }
  return rows;
}

std::string run_on_trino(const std::string& server_url, const std::string& schema,
                         const std::string& script) {
  const Location server = parse_location(server_url);
  std::string rows;
  for (const std::string& statement : statements_of(script)) {
    std::string body =
        curl({"-H", "X-Trino-User: " + server.user, "-H", "X-Trino-Catalog: " + server.path, "-H",
              "X-Trino-Schema: " + schema, "-H", "X-Trino-Time-Zone: UTC", "--data-binary", "@-",
              fmt::format("http://{}:{}/v1/statement", server.host, server.port)},
             statement);
    while (!body.empty()) {
      const auto page = nlohmann::json::parse(body);
      if (page.contains("error")) {
        throw std::runtime_error(page["error"].value("message", "") + " in " +
                                 statement.substr(0, 300));
      }
      rows += page.contains("updateType") ? "" : rows_of(page);
      body = page.contains("nextUri") ? curl({page["nextUri"].get<std::string>()}) : "";
    }
  }
  return rows;
}

}  // namespace lockstep::test
