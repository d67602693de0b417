// Triggers, event triggers, rules, policies and extended statistics. None holds data.

#include <algorithm>

#include "engines/postgres/schema/handler.h"

namespace lockstep::schema::postgres {
namespace {

std::string state_sql(std::string_view column) {
  return fmt::format(R"(CASE {} WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA'
    WHEN 'A' THEN 'ENABLE ALWAYS' END AS state)",
                     column);
}

// The definition of these is their CREATE statement.
class FiringHandler : public Handler {
 public:
  FiringHandler(std::string_view kind, std::string_view keyword)
      : Handler({.kind = kind,
                 .keyword = keyword,
                 .phase = kTriggers,
                 .declarable = false,
                 .expressions = {"definition"},
                 .alterable = {"state"}}) {}

  // The triggers that a partition has from its parent come and go with the parent's.
  std::string extract(int /*version*/) const override {
    if (traits().kind == kTrigger) {
      return fmt::format(R"(
        SELECT concat('2620/', oid), concat('1259/', tgrelid), quote_ident(tgname),
          pg_get_triggerdef(oid) AS definition, {}
        FROM pg_trigger WHERE NOT tgisinternal AND tgparentid = 0)",
                         state_sql("tgenabled"));
    }
    return fmt::format(R"(
      SELECT concat('2618/', oid), concat('1259/', ev_class), quote_ident(rulename),
        rtrim(pg_get_ruledef(oid), ';') AS definition, {}
      FROM pg_rewrite WHERE rulename <> '_RETURN' AND oid >= 16384)",
                       state_sql("ev_enabled"));
  }

  void create(const Object& to, Steps& steps) const override {
    create_step(to, steps)
        .shows("", for_display(to.spec[kDefinition]))
        .sql("{}", to.spec[kDefinition]);
  }

 private:
  void furnish(const Object& to, Steps& steps) const override { modify({}, to, steps); }

  void modify(const Object& from, const Object& to, Steps& steps) const override {
    if (from.spec["state"] != to.spec["state"]) {
      const std::string state = or_else(to.spec["state"], "ENABLE");
      steps.follow(to, fmt::format("set_{}_state", to.kind), kTriggers)
          .shows(or_else(from.spec["state"], "ENABLE"), state)
          .sql("ALTER TABLE {} {} {} {}", holder_of(to), state, traits().keyword,
               last_part(to.name))
          .operation.takes_away = state == "DISABLE" && !from.name.empty();
    }
  }
};

// It goes first and comes last, so that it does not fire on the plan's own statements.
class EventTriggerHandler : public Handler {
 public:
  EventTriggerHandler()
      : Handler({.kind = kEventTrigger,
                 .phase = kSetDefaultPrivileges,
                 .drop_phase = kSaveRows,
                 .declarable = false,
                 .alterable = {"state"}}) {}

  std::string extract(int /*version*/) const override {
    return fmt::format(R"(
      SELECT concat('3466/', oid), '', quote_ident(evtname), evtowner::regrole AS owner, {},
        concat('ON ', evtevent, ' WHEN TAG IN (' || (SELECT string_agg(quote_literal(tag), ', '
          ORDER BY tag COLLATE "C") FROM unnest(evttags) AS tag) || ')',
          ' EXECUTE FUNCTION ', evtfoid::regprocedure) AS definition
      FROM pg_event_trigger)",
                       state_sql("evtenabled"));
  }

  std::string reference(const Object& object) const override {
    return "EVENT TRIGGER " + object.name;
  }

  void create(const Object& to, Steps& steps) const override {
    create_step(to, steps)
        .shows("", for_display(to.spec[kDefinition]))
        .sql("CREATE {} {}", reference(to), to.spec[kDefinition]);
  }

 private:
  void furnish(const Object& to, Steps& steps) const override { modify({}, to, steps); }

  void modify(const Object& from, const Object& to, Steps& steps) const override {
    if (from.spec["state"] != to.spec["state"]) {
      const std::string state = or_else(to.spec["state"], "ENABLE");
      steps.follow(to, "set_event_trigger_state", kSetDefaultPrivileges)
          .shows(or_else(from.spec["state"], "ENABLE"), state)
          .sql("ALTER {} {}", reference(to), state)
          .operation.takes_away = state == "DISABLE" && !from.name.empty();
    }
  }
};

class PolicyHandler : public Handler {
 public:
  PolicyHandler()
      : Handler({.kind = kPolicy,
                 .keyword = "POLICY",
                 .phase = kTriggers,
                 .declarable = false,
                 .expressions = {"check", "using"},
                 .alterable = {"roles"}}) {}

  std::string extract(int /*version*/) const override {
    return R"(
      SELECT concat('3256/', oid), concat('1259/', polrelid), quote_ident(polname),
        NOT polpermissive AS restrictive, CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT'
          WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' END AS command,
        array_to_string(ARRAY(SELECT DISTINCT role::regrole::text COLLATE "C"
          FROM unnest(polroles) AS role WHERE role <> 0 ORDER BY 1), ', ') AS roles,
        pg_get_expr(polqual, polrelid) AS using, pg_get_expr(polwithcheck, polrelid) AS check
      FROM pg_policy)";
  }

  void create(const Object& to, Steps& steps) const override {
    const std::string rest = (to.spec.has("restrictive") ? " AS RESTRICTIVE" : "") +
                             clause("FOR ", to.spec["command"]) + ' ' + terms(to);
    create_step(to, steps)
        .shows("", for_display(trim(rest)))
        .sql("CREATE {}{}", reference(to), rest);
  }

 private:
  static std::string terms(const Object& policy) {
    const Spec& spec = policy.spec;
    return "TO " + or_else(spec["roles"], "PUBLIC") +
           (spec.has("using") ? " USING (" + spec["using"] + ')' : "") +
           (spec.has("check") ? " WITH CHECK (" + spec["check"] + ')' : "");
  }

  // ALTER POLICY can set a condition, but not take one away.
  ChangeAction decide(const Object& /*from*/, const Object& to, const Attributes& changed,
                      const Changes& /*changes*/) const override {
    const auto is_set = [&](const std::string& name) {
      return (name == "using" || name == "check") && to.spec.has(name);
    };
    return std::ranges::all_of(changed, is_set) ? ChangeAction::altered : ChangeAction::rebuilt;
  }

  void modify(const Object& from, const Object& to, Steps& steps) const override {
    if (steps.changes().differences(from, to) != Attributes{kComment}) {
      steps.alter(from, to, "alter_policy", kTriggers)
          .shows(for_display(terms(from)), for_display(terms(to)))
          .takes_away()
          .sql("ALTER {} {}", reference(to), terms(to));
    }
  }
};

class StatisticsHandler : public Handler {
 public:
  StatisticsHandler()
      : Handler({.kind = kStatistics,
                 .keyword = "STATISTICS",
                 .phase = kTriggers,
                 .declarable = false,
                 .expressions = {"definition"},
                 .alterable = {"target"}}) {}

  std::string extract(int /*version*/) const override {
    return R"(
      SELECT concat('3381/', oid), concat('2615/', stxnamespace), quote_ident(stxname),
        stxowner::regrole AS owner, pg_get_statisticsobjdef(oid) AS definition,
        nullif(stxstattarget, -1) AS target, concat('1259/', stxrelid) AS needs
      FROM pg_statistic_ext)";
  }

  std::string keeper(const Object& object, const Snapshot& state) const override {
    const auto table = std::ranges::find_if(object.needs, is_relation, kind_of);
    return table != object.needs.end() ? *table : Handler::keeper(object, state);
  }

  void create(const Object& to, Steps& steps) const override {
    create_step(to, steps)
        .shows("", for_display(to.spec[kDefinition]))
        .sql("{}", to.spec[kDefinition]);
  }

 private:
  void furnish(const Object& to, Steps& steps) const override { modify({}, to, steps); }

  void modify(const Object& from, const Object& to, Steps& steps) const override {
    if (from.spec["target"] != to.spec["target"]) {
      steps.follow(to, "set_statistics_target", kTriggers)
          .shows(or_else(from.spec["target"], "default"), or_else(to.spec["target"], "default"))
          .sql("ALTER {} SET STATISTICS {}", reference(to), or_else(to.spec["target"], "-1"));
    }
  }
};

}  // namespace

void add_trigger_handlers(Handlers& all) {
  all.push_back(std::make_unique<FiringHandler>(kTrigger, "TRIGGER"));
  all.push_back(std::make_unique<FiringHandler>(kRule, "RULE"));
  all.push_back(std::make_unique<EventTriggerHandler>());
  all.push_back(std::make_unique<PolicyHandler>());
  all.push_back(std::make_unique<StatisticsHandler>());
}

}  // namespace lockstep::schema::postgres
