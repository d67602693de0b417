// Functions, procedures and aggregates.

#include "engines/postgres/schema/handler.h"
#include "engines/postgres/schema/tokens.h"

namespace lockstep::schema::postgres {
namespace {

// Extensions bring routines by the thousand, so theirs are left out before they are printed. A
// range type's constructors are a part of it.
std::string routine_query(std::string_view attributes, std::string_view rest) {
  return fmt::format(R"(
    SELECT concat('1255/', p.oid), concat('2615/', pronamespace),
      format('%I(%s)', proname, oidvectortypes(proargtypes)), proowner::regrole AS owner, {}, {}
    FROM pg_proc p {} AND p.oid >= 16384 AND NOT EXISTS (
      SELECT FROM pg_depend WHERE classid = 1255 AND objid = p.oid AND deptype IN ('e', 'i')))",
                     privileges_sql("proacl", "proowner"), attributes, rest);
}

class RoutineHandler : public Handler {
 public:
  RoutineHandler(std::string_view kind, std::string_view keyword)
      : Handler({.kind = kind,
                 .keyword = keyword,
                 .phase = kRoutines,
                 .securable = Securable::routine,
                 .declarable = false,
                 .expressions = {"definition"}}) {}

  std::vector<std::string> claims(const Object& object) const override {
    return {make_id("routine", object.name)};
  }
};

class FunctionHandler : public RoutineHandler {
 public:
  using RoutineHandler::RoutineHandler;

  std::string extract(int /*version*/) const override {
    return routine_query(
        R"(rtrim(pg_get_functiondef(p.oid), E'\n') AS definition,
        pg_get_function_identity_arguments(p.oid) AS arguments,
        pg_get_function_result(p.oid) AS result, nullif(pronargdefaults, 0) AS defaults,
        provolatile = 'v' AS volatile, prokind = 'w' AS window)",
        traits().kind == kProcedure ? "WHERE prokind = 'p'" : "WHERE prokind IN ('f', 'w')");
  }

  void create(const Object& to, Steps& steps) const override {
    create_step(to, steps)
        .shows("", to.spec.has("result") ? "returns " + for_display(to.spec["result"]) : "")
        .sql("{}", to.spec[kDefinition]);
  }

 private:
  // What CREATE OR REPLACE refuses to change.
  ChangeAction decide(const Object& from, const Object& to, const Attributes& changed,
                      const Changes& /*changes*/) const override {
    const bool loses_defaults =
        parse_integer(to.spec["defaults"]) < parse_integer(from.spec["defaults"]);
    return changed.contains("arguments") || changed.contains("result") ||
                   changed.contains("window") || loses_defaults
               ? ChangeAction::rebuilt
               : ChangeAction::altered;
  }

  void modify(const Object& from, const Object& to, Steps& steps) const override {
    if (steps.changes().differs(from, to, kDefinition)) {
      steps.alter(from, to, "replace_" + to.kind, kRoutines)
          .shows(from.spec[kDefinition], to.spec[kDefinition])
          .sql("{}", to.spec[kDefinition]);
    }
  }
};

class AggregateHandler : public RoutineHandler {
 public:
  AggregateHandler() : RoutineHandler(kAggregate, "AGGREGATE") {}

  std::string extract(int /*version*/) const override {
    return routine_query(R"(format('(%s) (%s)',
      coalesce(nullif(pg_get_function_arguments(p.oid), ''), '*'), concat_ws(', ',
        'SFUNC = ' || aggtransfn, 'STYPE = ' || format_type(aggtranstype, NULL),
        'SSPACE = ' || nullif(aggtransspace, 0), 'INITCOND = ' || quote_literal(agginitval),
        'FINALFUNC = ' || nullif(aggfinalfn::oid, 0)::regproc,
        CASE WHEN aggfinalextra THEN 'FINALFUNC_EXTRA' END,
        'FINALFUNC_MODIFY = ' || (modes ->> nullif(aggfinalmodify, usual)::text),
        'COMBINEFUNC = ' || nullif(aggcombinefn::oid, 0)::regproc,
        'SERIALFUNC = ' || nullif(aggserialfn::oid, 0)::regproc,
        'DESERIALFUNC = ' || nullif(aggdeserialfn::oid, 0)::regproc,
        'MSFUNC = ' || nullif(aggmtransfn::oid, 0)::regproc,
        'MINVFUNC = ' || nullif(aggminvtransfn::oid, 0)::regproc,
        'MSTYPE = ' || format_type(nullif(aggmtranstype, 0), NULL),
        'MSSPACE = ' || nullif(aggmtransspace, 0), 'MINITCOND = ' || quote_literal(aggminitval),
        'MFINALFUNC = ' || nullif(aggmfinalfn::oid, 0)::regproc,
        CASE WHEN aggmfinalextra THEN 'MFINALFUNC_EXTRA' END,
        'MFINALFUNC_MODIFY = ' || (modes ->> nullif(aggmfinalmodify, usual)::text),
        (SELECT format('SORTOP = OPERATOR(%s.%s)', oprnamespace::regnamespace, oprname)
         FROM pg_operator WHERE oid = aggsortop),
        CASE proparallel WHEN 's' THEN 'PARALLEL = SAFE' WHEN 'r' THEN 'PARALLEL = RESTRICTED' END,
        CASE aggkind WHEN 'h' THEN 'HYPOTHETICAL' END)) AS definition)",
                         R"(JOIN pg_aggregate ON aggfnoid = p.oid, LATERAL (SELECT
        CASE aggkind WHEN 'n' THEN 'r' ELSE 'w' END::"char" AS usual,
        jsonb '{"r": "READ_ONLY", "s": "SHAREABLE", "w": "READ_WRITE"}' AS modes) AS known
      WHERE prokind = 'a')");
  }

  std::string reference(const Object& object) const override {
    std::string text = Handler::reference(object);
    return text.ends_with("()") ? text.insert(text.size() - 1, "*") : text;
  }

  Privileges::Target grant_target(const Object& object) const override {
    return {.object = "FUNCTION " + qualified(object.name)};
  }

  void create(const Object& to, Steps& steps) const override {
    const std::string name = qualified(to.name);
    const Tokens tokens = tokenize(name);
    create_step(to, steps)
        .shows("", for_display(to.spec[kDefinition]))
        .sql("CREATE AGGREGATE {}{}", text_between(tokens.at(0), tokens.at(2)),
             to.spec[kDefinition]);
  }
};

}  // namespace

void add_routine_handlers(Handlers& all) {
  all.push_back(std::make_unique<FunctionHandler>(kFunction, "FUNCTION"));
  all.push_back(std::make_unique<FunctionHandler>(kProcedure, "PROCEDURE"));
  all.push_back(std::make_unique<AggregateHandler>());
}

}  // namespace lockstep::schema::postgres
