#include "engines/sqlite/schema/virtual_tables.h"

#include <algorithm>

#include "base/text.h"
#include "engines/sqlite/schema/catalog.h"
#include "engines/sqlite/schema/tables.h"

namespace lockstep::schema::sqlite {
namespace {

using namespace ddl;

enum class Storage {
  own_rows,
  external,    // A full-text index of another table's rows.
  none,        // It only shows what is elsewhere.
  unreadable,  // A full-text index without content, or a module that is not known here.
};

// The arguments of CREATE VIRTUAL TABLE.
struct Module {
  explicit Module(const Object& table);

  bool is_full_text() const { return name == "fts3" || name == "fts4" || name == "fts5"; }
  bool has_column(const std::string& column) const {
    return std::ranges::any_of(columns,
                               [&](const auto& own) { return equal_ignoring_case(own, column); });
  }
  Storage storage() const;

  std::string name;
  std::vector<std::string> columns;
  std::map<std::string, std::string> options;
};

Module::Module(const Object& table) {
  const Tokens tokens = tokenize(table.spec[kDefinition]);
  Cursor cursor(tokens);
  cursor.skip_past("USING");
  name = to_lower(cursor.take_value());
  for (const Span argument : split_list(cursor.take_inside())) {
    Cursor item(argument);
    item.accept("+");  // Marks an auxiliary column of an R-tree.
    const std::string first = item.take_value();
    const bool is_old_tokenizer = name != "fts5" && to_lower(first) == "tokenize" && !item.at_end();
    if ((name != "fts3" && item.accept("=")) || is_old_tokenizer) {
      options[to_lower(first)] = item.take_value();
    } else if (!first.empty()) {
      columns.push_back(first);
    }
  }
  if (is_full_text() && columns.empty() && !options.contains("content")) {
    columns.emplace_back("content");
  }
  if (options.contains("languageid")) {
    columns.push_back(options["languageid"]);
  }
}

Storage Module::storage() const {
  if (is_full_text() && options.contains("content")) {
    return options.at("content").empty() ? Storage::unreadable : Storage::external;
  }
  if (is_full_text() || name == "rtree" || name == "rtree_i32") {
    return Storage::own_rows;
  }
  const bool is_a_window =
      name == "fts5vocab" || name == "fts4aux" || name == "fts3tokenize" || name == "dbstat";
  return is_a_window ? Storage::none : Storage::unreadable;
}

// The relation that an index with external content can be built from, or null.
const Object* content_of(const Module& index, const Snapshot& state) {
  if (index.storage() != Storage::external) {
    return nullptr;
  }
  const std::string name = display(index.options.at("content"));
  const auto found = std::ranges::find_if(state.objects, [&](const auto& entry) {
    return entry.second.parent.empty() && equal_ignoring_case(entry.second.name, name);
  });
  if (found == state.objects.end()) {
    return nullptr;
  }
  const Object& content = found->second;
  const auto is_there = [&](const std::string& column) {
    return content.kind != kTable || find_column(state, content, column) != nullptr;
  };
  return std::ranges::all_of(index.columns, is_there) ? &content : nullptr;
}

// An empty index over rows finds nothing, and the first DELETE reports a malformed database.
void refill(const Object& index, Steps& steps) {
  const Object* content = content_of(Module(index), steps.changes().to());
  if (content != nullptr &&
      (content->kind != kTable || steps.changes().action(content->id()) != ChangeAction::created)) {
    steps.add(index, "fill_virtual_table", fill_virtual_tables)
        .shows("", "from " + content->name)
        .risks({Hazard::long_lock})
        .sql("INSERT INTO {0} ({0}) VALUES ('rebuild')", quoted_name(index.name));
  }
}

bool is_readable(const Module& module, const Snapshot& state) {
  return module.storage() == Storage::own_rows || content_of(module, state) != nullptr;
}

// What the new table takes over, as SQL; nothing if it takes no rows.
std::string refilled_columns(const Module& before, const Module& after, const Snapshot& from) {
  const bool takes_rows = after.storage() == Storage::own_rows ||
                          (after.is_full_text() && after.storage() == Storage::unreadable);
  if (!takes_rows || !is_readable(before, from) || before.is_full_text() != after.is_full_text()) {
    return "";
  }
  // The first column of an R-tree is its row id.
  std::vector<std::string> names(after.is_full_text() ? 1 : 0, "rowid");
  for (const std::string& column : after.columns) {
    if (before.has_column(column)) {
      names.push_back(enclose(column, '"'));
    }
  }
  return join(names, ", ");
}

bool loses_rows(const Module& before, const Module& after, const Changes& changes) {
  if (before.storage() == Storage::none) {
    return false;
  }
  if (after.storage() == Storage::external) {
    const Object* old_content = content_of(before, changes.from());
    const Object* new_content = content_of(after, changes.to());
    return old_content == nullptr || new_content == nullptr ||
           old_content->id() != new_content->id();
  }
  // The two kinds of R-tree round their coordinates differently.
  const bool is_alike =
      before.name == after.name || (before.is_full_text() && after.is_full_text());
  return !is_alike || after.storage() != Storage::own_rows ||
         !is_readable(before, changes.from()) || before.columns.empty() ||
         !std::ranges::all_of(before.columns,
                              [&](const std::string& column) { return after.has_column(column); });
}

}  // namespace

void create_virtual_table(const Object& to, Steps& steps) {
  steps.create(to, "create_virtual_table", create_virtual_tables).sql("{}", to.spec[kDefinition]);
  refill(to, steps);
}

void drop_virtual_table(const Object& from, Steps& steps) {
  Step& step = steps.drop(from, "drop_virtual_table", drop_tables);
  step.sql("DROP TABLE {}", quoted_name(from.name));
  if (Module(from).storage() != Storage::none) {
    step.risks({Hazard::data_loss});
  }
}

void rebuild_virtual_table(const Object& from, const Object& to, Steps& steps) {
  const Changes& changes = steps.changes();
  const Module before(from);
  const Module after(to);
  const std::string name = quoted_name(to.name);
  const std::string columns = refilled_columns(before, after, changes.from());
  // An index reads its content, which may be dropped or changed next.
  Step& step = steps.add(to, std::string(kRebuildVirtual),
                         columns.empty() ? create_virtual_tables : copy_virtual_tables);
  step.shows(from.spec[kDefinition], to.spec[kDefinition]);
  if (loses_rows(before, after, changes)) {
    step.risks({Hazard::data_loss});
  }
  std::vector<std::string> refilling;
  if (!columns.empty()) {
    step.risks({Hazard::table_rewrite, Hazard::long_lock});
    step.sql("CREATE TEMPORARY TABLE lockstep_rows AS SELECT {} FROM {}", columns, name);
    refilling = {fmt::format("INSERT INTO {} ({}) SELECT * FROM lockstep_rows", name, columns),
                 "DROP TABLE lockstep_rows"};
  }
  // Such as its ranking function, which no CREATE can state.
  if (before.name == "fts5" && after.name == "fts5") {
    step.sql("CREATE TEMPORARY TABLE lockstep_options AS SELECT k, v FROM {} WHERE k <> 'version'",
             enclose(own_name(from.name) + "_config", '"'));
    refilling.push_back(
        fmt::format("INSERT INTO {0} ({0}, rank) SELECT * FROM lockstep_options", name));
    refilling.emplace_back("DROP TABLE lockstep_options");
  }
  step.sql("DROP TABLE {}", name).sql("{}", to.spec[kDefinition]);
  std::ranges::move(refilling, std::back_inserter(step.operation.sql));
  refill(to, steps);
}

void refill_indexes_of(const Object& content, Steps& steps) {
  const Changes& changes = steps.changes();
  const auto& objects = changes.to().objects;
  const std::string prefix = make_id(kVirtualTable, "");
  for (auto at = objects.lower_bound(prefix); at != objects.end() && at->first.starts_with(prefix);
       ++at) {
    if (changes.action(at->first) == ChangeAction::kept &&
        content_of(Module(at->second), changes.to()) == &content) {
      refill(at->second, steps);
    }
  }
}

}  // namespace lockstep::schema::sqlite
