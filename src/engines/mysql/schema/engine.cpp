#include "engines/mysql/schema/engine.h"

#include <algorithm>

#include "base/text.h"
#include "engines/mysql/schema/catalog.h"
#include "engines/mysql/schema/handlers.h"
#include "engines/mysql/schema/rename.h"
#include "engines/mysql/schema/scratch.h"
#include "engines/mysql/schema/versioning.h"
#include "schema/ddl/script.h"

namespace lockstep::schema::mysql {
namespace {

class MysqlEngine : public Engine {
 public:
  std::string_view name() const override { return "mysql"; }
  std::string_view default_schema() const override { return ""; }
  std::string_view model_dialect() const override { return "mysql"; }
  const Handler* find_handler(std::string_view kind) const override { return handler_of(kind); }

  const migrate::Driver& migrations() const override { return migrate::mysql_driver(); }
  across::TableOutline outline(const Object& table, const Snapshot& state,
                               const Links& links) const override {
    return across::outline_mysql(table, state, links);
  }

  Snapshot read(const Location& location, const SessionOptions& session) const override {
    Client client(location, session, Access::read_only);
    return read_catalog(client);
  }

  std::unique_ptr<Scratch> open_scratch(const ScratchOptions& options) const override {
    return open_server_scratch(options);
  }

  void reconcile(Snapshot& from, Snapshot& to) const override {
    model_versioning(from);
    model_versioning(to);
    ddl::reconcile(*this, from, to,
                   {kColumn, ddl::kIndex, kCheck, kForeignKey, kFunction, kProcedure});
  }

  std::vector<Operation> rename(Snapshot& from, const Snapshot&,
                                const std::vector<Rename>& renames) const override {
    return apply_renames(from, renames);
  }

  std::string script(const std::vector<Operation>& operations, const PlanOptions&) const override {
    std::string body;
    for (const Operation& operation : operations) {
      body += body.empty() || operation.sql.empty() ? "" : "\n";
      body += operation.sql.empty() ? "" : ddl::hazard_comment(operation);
      for (const std::string& sql : operation.sql) {
        body += terminated(sql);
      }
    }
    const bool is_ascii =
        std::ranges::all_of(body, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
    return is_ascii ? body : "SET NAMES utf8mb4;\n\n" + body;
  }
};

}  // namespace

const Engine& engine() {
  static const MysqlEngine instance;
  return instance;
}

std::string terminated(const std::string& sql) {
  if (std::ranges::none_of(tokenize(sql), [](const Token& token) { return token.is(";"); })) {
    return sql + ";\n";
  }
  std::string delimiter = "$$";
  while (contains(sql, delimiter)) {
    delimiter += '$';
  }
  return fmt::format("DELIMITER {0}\n{1}\n{0}\nDELIMITER ;\n", delimiter, sql);
}

}  // namespace lockstep::schema::mysql
