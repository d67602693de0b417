// Operators and casts. Each is named by its types, as the server identifies it.

#include <algorithm>
#include "base/text.h"
#include "engines/postgres/schema/annotations.h"
#include "engines/postgres/schema/handler.h"
#include "engines/postgres/schema/tokens.h"

namespace lockstep::schema::postgres {
namespace {

// Extensions and range types bring their own.
std::string without_members(std::string_view catalog) {
  return fmt::format(R"(o.oid >= 16384 AND NOT EXISTS (
    SELECT FROM pg_depend WHERE classid = {} AND objid = o.oid AND deptype IN ('e', 'i')))",
                     catalog);
}

class SignatureHandler : public Handler {
 public:
  SignatureHandler(std::string_view kind, std::string_view keyword)
      : Handler({.kind = kind,
                 .keyword = keyword,
                 .phase = kRoutines,
                 .declarable = false,
                 .uncompared = {"reference"}}) {}

  void tidy(Object& object, int /*version*/) const override {
    object.name = for_display(object.spec["reference"]);
  }

  std::string reference(const Object& object) const override {
    return fmt::format("{} {}", traits().keyword, object.spec["reference"]);
  }
};

class OperatorHandler : public SignatureHandler {
 public:
  OperatorHandler() : SignatureHandler(kOperator, "OPERATOR") {}

  // One without a function only holds the place that another's COMMUTATOR or NEGATOR names.
  std::string extract(int /*version*/) const override {
    return R"(
      SELECT concat('2617/', o.oid), concat('2615/', o.oprnamespace), o.oprname,
        (pg_identify_object(2617, o.oid, 0)).identity AS reference, o.oprowner::regrole AS owner,
        concat_ws(', ', 'FUNCTION = ' || o.oprcode,
          'LEFTARG = ' || format_type(nullif(o.oprleft, 0), NULL),
          'RIGHTARG = ' || format_type(o.oprright, NULL),
          'COMMUTATOR = OPERATOR(' || c.oprnamespace::regnamespace || '.' || c.oprname || ')',
          'NEGATOR = OPERATOR(' || n.oprnamespace::regnamespace || '.' || n.oprname || ')',
          'RESTRICT = ' || nullif(o.oprrest::oid, 0)::regproc,
          'JOIN = ' || nullif(o.oprjoin::oid, 0)::regproc,
          CASE WHEN o.oprcanhash THEN 'HASHES' END, CASE WHEN o.oprcanmerge THEN 'MERGES' END
        ) AS definition
      FROM pg_operator o LEFT JOIN pg_operator c ON c.oid = o.oprcom
        LEFT JOIN pg_operator n ON n.oid = o.oprnegate
      WHERE o.oprcode <> 0 AND )" +
           without_members("2617");
  }

  void create(const Object& to, Steps& steps) const override {
    const std::string& signature = to.spec["reference"];
    const Tokens tokens = tokenize(signature);
    create_step(to, steps)
        .shows("", for_display(to.spec[kDefinition]))
        .sql("CREATE OPERATOR {} ({})", text_between(tokens.at(0), tokens.at(2)),
             to.spec[kDefinition]);
  }
};

class CastHandler : public SignatureHandler {
 public:
  CastHandler() : SignatureHandler(kCast, "CAST") {}

  std::string extract(int /*version*/) const override {
    return R"(
      SELECT concat('2605/', oid), '', 'cast', (pg_identify_object(2605, oid, 0)).identity AS reference,
        concat(CASE castmethod WHEN 'f' THEN 'WITH FUNCTION ' || castfunc::regprocedure
            WHEN 'i' THEN 'WITH INOUT' ELSE 'WITHOUT FUNCTION' END,
          CASE castcontext WHEN 'a' THEN ' AS ASSIGNMENT' WHEN 'i' THEN ' AS IMPLICIT' END) AS definition
      FROM pg_cast o WHERE )" +
           without_members("2605");
  }

  void create(const Object& to, Steps& steps) const override {
    create_step(to, steps)
        .shows("", for_display(to.spec[kDefinition]))
        .sql("CREATE {} {}", reference(to), to.spec[kDefinition]);
  }
};

}  // namespace

void add_operator_handlers(Handlers& all) {
  all.push_back(std::make_unique<OperatorHandler>());
  all.push_back(std::make_unique<CastHandler>());
}

}  // namespace lockstep::schema::postgres
