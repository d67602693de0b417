#include "engines/postgres/schema/offline/loader.h"

#include "base/cancellation.h"
#include "engines/postgres/client.h"
#include "engines/postgres/schema/offline/draft.h"
#include "schema/lint/witness.h"

namespace lockstep::schema::postgres::offline {
namespace {

void create_schema(Draft& draft, Node statement) {
  draft.require_known(statement.has_only({"schemaname", "if_not_exists"}),
                      "this form of CREATE SCHEMA");
  const std::string name = draft.name(statement["schemaname"].text());
  if (!statement["if_not_exists"] || draft.find(kSchema, name) == nullptr) {
    draft.add({.kind = std::string(kSchema), .name = name});
  }
}

// What an extension brings is known only from the other state.
void create_extension(Draft& draft, Node statement) {
  const std::string name = draft.name(statement["extname"].text());
  const Object* known = draft.peer().find(make_id(kExtension, name));
  std::string schema(kPublic);
  for (const Node option : statement["options"].items()) {
    draft.require_known(option["defname"].text() == "schema", "this form of CREATE EXTENSION");
    schema = draft.name(option["arg"].text());
  }
  draft.require_known(known != nullptr && known->spec["schema"] == schema, "the extension " + name);
  if (!statement["if_not_exists"] || draft.find(kExtension, name) == nullptr) {
    draft.add({.kind = known->kind,
               .name = name,
               .spec = {{"schema", schema},
                        {"relocatable", known->spec["relocatable"]},
                        {"members", known->spec["members"]}},
               .needs = {draft.get(kSchema, schema).id()}});
  }
}

void create_enum(Draft& draft, Node statement) {
  std::vector<std::string> labels;
  for (const std::string& label : statement["vals"].names()) {
    labels.push_back(lockstep::postgres::quote_text(label));
  }
  draft.add({.kind = std::string(kEnum),
             .name = draft.name(statement["typeName"].names()),
             .spec = {{"labels", join(labels, ", ")}}});
}

// `kind` is an ObjectType, and `name` the list, TypeName or String that goes with it.
Object& named_object(Draft& draft, const std::string& kind, Node name) {
  static const std::map<std::string, std::string_view> kinds{{"OBJECT_TABLE", kTable},
                                                             {"OBJECT_VIEW", kView},
                                                             {"OBJECT_INDEX", kIndex},
                                                             {"OBJECT_SEQUENCE", kSequence},
                                                             {"OBJECT_TYPE", kEnum},
                                                             {"OBJECT_COLUMN", kColumn},
                                                             {"OBJECT_TABCONSTRAINT", kConstraint},
                                                             {"OBJECT_SCHEMA", kSchema}};
  draft.require_known(kinds.contains(kind), "a statement on this kind of object");
  std::vector<std::string> names = name.kind() == "String"
                                       ? std::vector<std::string>{name.text()}
                                       : (name["names"] ? name["names"] : name).names();
  std::string part;
  if (kind == "OBJECT_COLUMN" || kind == "OBJECT_TABCONSTRAINT") {
    part = '.' + draft.name(names.back());
    names.pop_back();
  }
  Object* object = draft.find(kinds.at(kind), draft.name(names) + part);
  draft.require_known(object != nullptr, "a statement on " + draft.name(names) + part);
  return *object;
}

void comment(Draft& draft, Node statement) {
  named_object(draft, statement["objtype"].text(), statement["object"])
      .spec.set(kComment, statement["comment"].text());
}

void alter_owner(Draft& draft, Node statement) {
  change_owner(draft, named_object(draft, statement["objectType"].text(), statement["object"]),
               statement["newowner"]);
}

// Those that pg_dump makes, which change nothing here.
void set_variable(Draft& draft, Node statement) {
  const std::string name = statement["name"].text();
  const std::vector<Node> values = statement["args"].items();
  const std::string value = values.size() == 1 ? values[0]["sval"].text() : "?";
  draft.require_known(name.ends_with("_timeout") ||
                          has({"check_function_bodies", "client_min_messages", "row_security",
                               "xmloption", "standard_conforming_strings"},
                              name) ||
                          has({"client_encoding=UTF8", "default_tablespace=",
                               "default_table_access_method=heap", "search_path=public"},
                              name + '=' + value),
                      "SET " + name);
}

void apply(Draft& draft) {
  static const std::map<std::string_view, void (*)(Draft&, Node)> rules{
      {"AlterOwnerStmt", alter_owner},     {"AlterSeqStmt", alter_sequence},
      {"AlterTableStmt", alter_table},     {"CommentStmt", comment},
      {"CreateEnumStmt", create_enum},     {"CreateExtensionStmt", create_extension},
      {"CreateSchemaStmt", create_schema}, {"CreateSeqStmt", create_sequence},
      {"CreateStmt", create_table},        {"IndexStmt", create_index},
      {"VariableSetStmt", set_variable},   {"ViewStmt", create_view}};
  const Statement& statement = draft.syntax().statement();
  const Node root = draft.syntax().root();
  if (const auto rule = rules.find(root.kind()); rule != rules.end()) {
    rule->second(draft, root);
    return;
  }
  const Tokens tokens = tokenize(statement.text);
  draft.require_known(
      statement.starts_with("BEGIN") || statement.starts_with("COMMIT") ||
          statement.starts_with("INSERT") || statement.starts_with("SELECT pg_catalog . setval") ||
          statement.text == "SELECT pg_catalog.set_config('search_path', '', false)",
      fmt::format("{}{} ...", tokens[0].text,
                  tokens.size() > 1 && tokens[1].kind == Token::Kind::word
                      ? clause("", tokens[1].text)
                      : ""));
}

class OfflineScratch : public Scratch {
 public:
  explicit OfflineScratch(const ScratchOptions& options) : options_(options) {}

  void reset() override { throw needs_server(); }
  void run(const std::vector<SqlFile>& /*files*/) override { throw needs_server(); }
  Snapshot read() override { throw needs_server(); }
  std::unique_ptr<lint::Witness> watch() override { throw needs_server(); }

  Snapshot load(const Declaration& declaration) override {
    const Snapshot none;
    Draft draft(options_.peer != nullptr ? *options_.peer : none, declaration.from_models);
    for (const SqlFile& file : declaration.files) {
      for (const Statement& statement : split_statements(file)) {
        throw_if_cancelled(options_.session.stop);
        require_contained(statement, false);
        const Syntax syntax(statement);
        draft.begin(syntax);
        apply(draft);
      }
    }
    for (const PythonDefault& each : declaration.python_defaults) {
      set_python_default(draft, each, declaration.python_defaults_are_optional);
    }
    Snapshot snapshot = draft.take();
    erase_history_tables(snapshot);
    return snapshot;
  }

 private:
  static Error needs_server() {
    return make_error(
        "INVALID_OPTION",
        "running SQL on scratch, as --verify does, takes a server; leave out --offline");
  }

  static void set_python_default(Draft& draft, const PythonDefault& each, bool is_optional) {
    const SqlFile file{.name = fmt::format("the default of {}.{}", each.table, each.column),
                       .text = "SELECT " + each.literal};
    const Syntax syntax({&file, file.text});
    draft.begin(syntax);
    const Object& column = draft.column(
        draft.get(kTable, draft.name({or_else(each.schema, kPublic), each.table})), each.column);
    if (draft.find(kIdentity, column.name) == nullptr && !column.spec.has("generated")) {
      set_default(draft, column, syntax.root()["targetList"].items().at(0)["val"], each.literal);
      if (Object* preset = draft.find(kDefault, column.name)) {
        preset->optional = is_optional;
      }
    }
  }

  static void erase_history_tables(Snapshot& snapshot) {
    std::set<std::string> gone;
    const Links links(snapshot);
    for (const auto& [id, object] : snapshot.objects) {
      if ((object.kind == kTable || object.kind == kSequence) &&
          is_history_table(last_part(object.name))) {
        for (const Object* member : links.family(object)) {
          gone.insert(member->id());
        }
      }
    }
    std::erase_if(snapshot.objects, [&](const auto& entry) { return gone.contains(entry.first); });
    for (auto& [id, object] : snapshot.objects) {
      std::erase_if(object.needs, [&](const std::string& need) { return gone.contains(need); });
    }
  }

  ScratchOptions options_;
};

}  // namespace

std::unique_ptr<Scratch> open(const ScratchOptions& options) {
  if (options.peer == nullptr && !options.session.default_schema.empty()) {
    throw make_error("INVALID_OPTION", "--default-schema takes a server; leave out --offline");
  }
  return std::make_unique<OfflineScratch>(options);
}

}  // namespace lockstep::schema::postgres::offline
