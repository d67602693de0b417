#include "engines/sqlite/schema/handlers.h"

#include "base/text.h"
#include "engines/sqlite/schema/canonical.h"
#include "engines/sqlite/schema/catalog.h"
#include "engines/sqlite/schema/tables.h"
#include "engines/sqlite/schema/virtual_tables.h"

namespace lockstep::schema::sqlite {
namespace {

using namespace ddl;

template <typename Base>
class SqliteHandler : public Base {
 public:
  Spec canonicalize(const Object& object, const Snapshot& state) const override {
    return canonical_spec(object, state);
  }
};

class TableHandler : public SqliteHandler<Handler> {
 public:
  void alter(const Object& from, const Object& to, Steps& steps) const override {
    alter_table(from, to, steps);
  }

  void create(const Object& to, Steps& steps) const override {
    steps.add(to, "create_table", create_tables)
        .sql("{}", create_table(steps.changes().to(), to, quoted_name(to.name)));
  }

  void drop(const Object& from, Steps& steps) const override {
    steps.add(from, "drop_table", drop_tables)
        .risks({Hazard::data_loss})
        .sql("DROP TABLE {}", quoted_name(from.name));
  }
};

class VirtualTableHandler : public SqliteHandler<Handler> {
 public:
  Undeclared undeclared(const Object&, const Snapshot&, const Snapshot&) const override {
    return Undeclared::unmanaged;
  }

  void create(const Object& to, Steps& steps) const override { create_virtual_table(to, steps); }
  void drop(const Object& from, Steps& steps) const override { drop_virtual_table(from, steps); }
  void alter(const Object& from, const Object& to, Steps& steps) const override {
    rebuild_virtual_table(from, to, steps);
  }
};

// What SQLite keeps as one statement, and can only drop and create.
class StatementHandler : public SqliteHandler<Handler> {
 public:
  StatementHandler(std::string_view keyword, Phase drop_phase, Phase create_phase)
      : keyword_(keyword), drop_phase_(drop_phase), create_phase_(create_phase) {}

  ChangeAction diff(const Object&, const Object&, const Changes&) const override {
    return ChangeAction::rebuilt;
  }

  // ALTER TABLE fails while any view or trigger names a view that is away.
  ChangeAction react(const Object&, const Object& cause, const Changes&) const override {
    return cause.kind == kView ? ChangeAction::rebuilt : ChangeAction::kept;
  }

  Undeclared undeclared(const Object& object, const Snapshot&, const Snapshot&) const override {
    return object.kind == kIndex ? Undeclared::difference : Undeclared::unmanaged;
  }

  void create(const Object& to, Steps& steps) const override {
    Step& step =
        steps.create(to, "create_" + to.kind, create_phase_).sql("{}", to.spec[kDefinition]);
    if (to.kind == kIndex && !steps.changes().appears(to.parent)) {
      const bool is_unique = Cursor(tokenize(to.spec[kDefinition])).sees("CREATE UNIQUE");
      step.risks(is_unique ? std::set{Hazard::long_lock, Hazard::may_fail}
                           : std::set{Hazard::long_lock});
    }
    if (to.kind == kView) {
      refill_indexes_of(to, steps);
    }
  }

  void drop(const Object& from, Steps& steps) const override {
    steps.drop(from, "drop_" + from.kind, drop_phase_)
        .sql("DROP {} {}", keyword_, quoted_name(from.name));
  }

 private:
  std::string_view keyword_;
  Phase drop_phase_;
  Phase create_phase_;
};

}  // namespace

const Handler* handler_of(std::string_view kind) {
  static const TableHandler table;
  static const SqliteHandler<ParentPlannedHandler> part;
  static const VirtualTableHandler virtual_table;
  static const StatementHandler index("INDEX", drop_indexes, create_indexes);
  static const StatementHandler view("VIEW", drop_views, create_views);
  static const StatementHandler trigger("TRIGGER", drop_triggers, create_triggers);
  static const std::map<std::string_view, const Handler*> all{
      {kTable, &table}, {kColumn, &part},     {kConstraint, &part},           {kIndex, &index},
      {kView, &view},   {kTrigger, &trigger}, {kVirtualTable, &virtual_table}};
  const auto found = all.find(kind);
  return found == all.end() ? nullptr : found->second;
}

}  // namespace lockstep::schema::sqlite
