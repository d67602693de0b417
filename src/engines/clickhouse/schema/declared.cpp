#include "engines/clickhouse/schema/declared.h"

#include "base/text.h"
#include "engines/clickhouse/schema/differences.h"
#include "engines/clickhouse/schema/syntax/canonical.h"

namespace lockstep::schema::clickhouse {
namespace {

Names own_databases(const std::vector<SqlFile>& files, const Snapshot* peer) {
  Names databases;
  for (const SqlFile& file : files) {
    databases.merge(databases_of({.name = file.name, .text = file.text}));
  }
  if (databases.size() > 1) {
    throw make_error("STATEMENT_REFUSED",
                     "these statements are about the databases {}, but a state is one database; "
                     "keep each in files of its own",
                     join({databases.begin(), databases.end()}, " and "));
  }
  if (databases.empty() && peer != nullptr && peer->surroundings.has(kDatabase)) {
    databases.insert(peer->surroundings[kDatabase]);
  }
  return databases;
}

void add_python_defaults(const Declaration& declaration, Snapshot& snapshot) {
  for (const PythonDefault& each : declaration.python_defaults) {
    const auto column = snapshot.objects.find(
        make_id(kColumn, shown_name(each.table) + '.' + shown_name(each.column)));
    if (column != snapshot.objects.end() && !column->second.spec.has("default")) {
      Spec& spec = column->second.spec;
      spec.set("default", "DEFAULT " + each.literal);
      spec.set(kOptionalDefault, declaration.python_defaults_are_optional ? "true" : "");
    }
  }
}

void note_open_types(const Snapshot& snapshot, std::vector<Notice>& notices) {
  Texts columns;
  for (const auto& [id, object] : snapshot.objects) {
    if (object.kind == kColumn && !object.spec.has(kType)) {
      columns.push_back(object.name);
    }
  }
  if (!columns.empty()) {
    notices.push_back(
        {"TYPE_NOT_COMPARED",
         fmt::format("no type is stated for {}, so none is compared", join(columns, ", "))});
  }
}

}  // namespace

void follow_files(const std::vector<SqlFile>& files, const Snapshot* peer, Catalog& catalog,
                  const StatementVisitor& visit) {
  const Names databases = own_databases(files, peer);
  for (const SqlFile& file : files) {
    catalog.reset_session();
    for (size_t offset = 0; offset < file.text.size();) {
      Cursor in({.name = file.name, .text = file.text}, offset);
      in.own_databases = databases;
      const Statement statement = catalog.apply(in);
      if (visit) {
        visit(in, statement, file);
      }
    }
  }
}

Snapshot load_declaration(const Declaration& declaration, const Snapshot* peer,
                          std::vector<Notice>& notices) {
  Catalog catalog;
  follow_files(declaration.files, peer, catalog);
  Snapshot snapshot = catalog.take();
  snapshot.from_models = declaration.from_models;
  add_python_defaults(declaration, snapshot);
  note_open_types(snapshot, notices);
  if (!catalog.passed_over.empty()) {
    notices.push_back(
        {"STATEMENT_SKIPPED",
         fmt::format("statements about the server rather than a database are not compared: {}",
                     join({catalog.passed_over.begin(), catalog.passed_over.end()}, ", "))});
  }
  return snapshot;
}

}  // namespace lockstep::schema::clickhouse
