#include "engines/sqlite/schema/engine.h"

#include <algorithm>

#include "base/text.h"
#include "engines/sqlite/schema/catalog.h"
#include "engines/sqlite/schema/handlers.h"
#include "engines/sqlite/schema/scratch.h"
#include "engines/sqlite/schema/tables.h"
#include "engines/sqlite/schema/virtual_tables.h"
#include "schema/ddl/script.h"
#include "schema/states/rejections.h"

namespace lockstep::schema::sqlite {
namespace {

// Without .bail the shell would go on from a failed copy to drop the table, and with foreign keys
// on, the drop would cascade.
constexpr const char* kBeforeDrops = ".bail on\nPRAGMA foreign_keys = OFF;\n";

Operation rename_operation(const Rename& rename) {
  Operation operation{.type = "rename_" + rename.kind,
                      .kind = rename.kind,
                      .object = rename.from,
                      .from = rename.from,
                      .to = rename.to,
                      .takes_away = true};
  // Tables are renamed first, so a column is in the table that its new name tells.
  operation.sql = {rename.kind == kTable
                       ? fmt::format("ALTER TABLE {} RENAME TO {}", quoted_name(rename.from),
                                     quoted_name(rename.to))
                       : fmt::format("ALTER TABLE {} RENAME COLUMN {} TO {}",
                                     quoted_name(tokenize(rename.to).front().text),
                                     quoted_name(rename.from), quoted_name(rename.to))};
  return operation;
}

// Whether the columns that it refers to are a key of their table, if it names them.
bool refers_to_a_key(const Object& constraint, const Snapshot& state) {
  const Tokens tokens = tokenize(constraint.spec[ddl::kDefinition]);
  ddl::Cursor cursor(tokens);
  const Object* table = cursor.sees("FOREIGN") && cursor.skip_past("REFERENCES")
                            ? state.find(make_id(kTable, ddl::display(cursor.take_value())))
                            : nullptr;
  const std::vector<std::string> columns = ddl::names_in(cursor.take_inside());
  if (table == nullptr || columns.empty()) {
    return true;
  }
  across::TableOutline outline = engine().outline(*table, state, Links(state));
  outline.unique_keys.push_back(outline.primary_key);
  return std::ranges::any_of(outline.unique_keys, [&](const across::Key& key) {
    return std::ranges::is_permutation(key, columns, equal_ignoring_case);
  });
}

// SQLite creates such a foreign key without a word, and then fails the check that ends a rebuild.
void reject_mismatched_keys(Snapshot& models, const Snapshot& database) {
  std::vector<std::string> ids;
  for (const auto& [id, object] : models.objects) {
    if (object.kind == kConstraint && database.find(id) == nullptr &&
        database.find(object.parent) != nullptr && !refers_to_a_key(object, models)) {
      const std::string& sql = object.spec[ddl::kDefinition];
      models.unmodelled.push_back(
          {std::string(kRejected) + object.kind,
           fmt::format("{}.{}", name_of(object.parent), sql.substr(0, sql.find(')') + 1)),
           "foreign key mismatch: the columns that it refers to are not unique\n" + sql});
      ids.push_back(id);
    }
  }
  for (const std::string& id : ids) {
    models.objects.erase(id);
  }
  std::ranges::sort(models.unmodelled);
}

class SqliteEngine : public Engine {
 public:
  std::string_view name() const override { return "sqlite"; }
  std::string_view default_schema() const override { return ""; }
  std::string_view model_dialect() const override { return "sqlite"; }
  const Handler* find_handler(std::string_view kind) const override { return handler_of(kind); }

  const migrate::Driver& migrations() const override { return migrate::sqlite_driver(); }
  across::TableOutline outline(const Object& table, const Snapshot& state,
                               const Links& links) const override {
    return across::outline_sqlite(table, state, links);
  }
  bool enforces_types() const override { return false; }

  Snapshot read(const Location& location, const SessionOptions& session) const override {
    return read_catalog(Client(location.path, session, Access::read_only));
  }

  std::unique_ptr<Scratch> open_scratch(const ScratchOptions& options) const override {
    return open_memory_scratch(options.session);
  }

  void reconcile(Snapshot& from, Snapshot& to) const override {
    ddl::reconcile(*this, from, to,
                   {kTable, kColumn, kVirtualTable, ddl::kIndex, ddl::kView, ddl::kTrigger});
    if (to.from_models && !from.from_models) {
      reject_mismatched_keys(to, from);
    }
  }

  // A rename rewrites every definition that holds the name, so SQLite itself does it on a copy.
  std::vector<Operation> rename(Snapshot& from, const Snapshot& to,
                                const std::vector<Rename>& renames) const override {
    std::vector<Operation> operations;
    std::ranges::transform(renames, std::back_inserter(operations), rename_operation);
    const Snapshot empty{.engine = from.engine};
    Snapshot renamed = open_memory_scratch({})->load(
        {.files = {{"the copy of the first state",
                    script(emit(Changes(*this, empty, from, {})), {})},
                   {"--rename", script(operations, {})}},
         .from_models = from.from_models});
    Snapshot names = to;
    reconcile(names, renamed);
    from = std::move(renamed);
    return operations;
  }

  std::string script(const std::vector<Operation>& operations, const PlanOptions&) const override {
    std::string body;
    bool drops_tables = false;
    for (const Operation& operation : operations) {
      body += ddl::hazard_comment(operation) + join(operation.sql, ";\n") + ";\n\n";
      drops_tables = drops_tables || operation.type == kRebuild ||
                     operation.type == kRebuildVirtual || operation.type == "drop_table";
    }
    return body.empty()
               ? ""
               : fmt::format("{}BEGIN;\n\n{}COMMIT;\n", drops_tables ? kBeforeDrops : "", body);
  }
};

}  // namespace

const Engine& engine() {
  static const SqliteEngine instance;
  return instance;
}

}  // namespace lockstep::schema::sqlite
