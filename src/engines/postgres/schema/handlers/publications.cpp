// Publications, and the tables and schemas that they list.

#include <algorithm>
#include "base/text.h"
#include "engines/postgres/schema/annotations.h"
#include "engines/postgres/schema/handler.h"
#include "engines/postgres/schema/tokens.h"

namespace lockstep::schema::postgres {
namespace {

constexpr std::string_view kPublicationTable = "publication_table";
constexpr std::string_view kPublicationSchema = "publication_schema";

class PublicationHandler : public Handler {
 public:
  PublicationHandler()
      : Handler({.kind = kPublication,
                 .phase = kTriggers,
                 .declarable = false,
                 .alterable = {"arguments"}}) {}

  std::string extract(int /*version*/) const override {
    return R"(
      SELECT concat('6104/', oid), '', quote_ident(pubname), pubowner::regrole AS owner,
        puballtables AS tables, concat_ws(', ',
          format('publish = %L', concat_ws(', ', CASE WHEN pubinsert THEN 'insert' END,
            CASE WHEN pubupdate THEN 'update' END, CASE WHEN pubdelete THEN 'delete' END,
            CASE WHEN pubtruncate THEN 'truncate' END)),
          'publish_via_partition_root = ' || pubviaroot,
          CASE to_jsonb(p) ->> 'pubgencols' WHEN 's' THEN 'publish_generated_columns = stored' END
        ) AS arguments
      FROM pg_publication p)";
  }

  std::string reference(const Object& object) const override {
    return "PUBLICATION " + object.name;
  }

  void create(const Object& to, Steps& steps) const override {
    const std::string rest = fmt::format(
        "{}WITH ({})", to.spec.has("tables") ? "FOR ALL TABLES " : "", to.spec["arguments"]);
    create_step(to, steps).shows("", rest).sql("CREATE {} {}", reference(to), rest);
  }

 private:
  void modify(const Object& from, const Object& to, Steps& steps) const override {
    const std::string& before = from.spec["arguments"];
    const std::string& after = to.spec["arguments"];
    if (before != after) {
      const bool loses_generated =
          contains(before, "_generated_") && !contains(after, "_generated_");
      steps.alter(from, to, "alter_publication", kTriggers)
          .shows(before, after)
          .takes_away()
          .sql("ALTER {} SET ({}{})", reference(to), after,
               loses_generated ? ", publish_generated_columns = none" : "");
    }
  }
};

// A listed table is a part of the table, so that it follows that through renames and filters.
class ListingHandler : public Handler {
 public:
  explicit ListingHandler(std::string_view kind)
      : Handler({.kind = kind,
                 .phase = kTriggers,
                 .declarable = false,
                 .expressions = {"definition"}}) {}

  std::string extract(int version) const override {
    if (traits().kind == kPublicationSchema) {
      return version < 15 ? "SELECT '', '', '' WHERE false" : R"(
        SELECT concat('6237/', oid), concat('6104/', pnpubid), pnnspid::regnamespace,
          concat('2615/', pnnspid) AS needs FROM pg_publication_namespace)";
    }
    return fmt::format(R"(
      SELECT concat('6106/', r.oid), concat('1259/', prrelid), quote_ident(pubname), {} AS definition
      FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid)",
                       version < 15 ? "''" : R"(
      concat_ws(' ', (SELECT '(' || string_agg(quote_ident(attname), ', ' ORDER BY attname) || ')'
        FROM pg_attribute WHERE attrelid = prrelid AND attnum = ANY (prattrs)),
        'WHERE (' || pg_get_expr(prqual, prrelid) || ')'))");
  }

  void create(const Object& to, Steps& steps) const override {
    Step& step = steps.create(to, "add_" + to.kind, kTriggers).shows("", to.spec[kDefinition]);
    step.sql("{}{}", altering(to, "ADD"), clause("", to.spec[kDefinition]));
  }

  void drop(const Object& from, Steps& steps) const override {
    drop_step(from, steps).sql("{}", altering(from, "DROP"));
  }

 private:
  static std::string altering(const Object& listing, std::string_view verb) {
    return listing.kind == kPublicationTable
               ? fmt::format("ALTER PUBLICATION {} {} TABLE ONLY {}", last_part(listing.name), verb,
                             holder_of(listing))
               : fmt::format("ALTER PUBLICATION {} {} TABLES IN SCHEMA {}", name_of(listing.parent),
                             verb, last_part(listing.name));
  }
};

}  // namespace

void add_publication_handlers(Handlers& all) {
  all.push_back(std::make_unique<PublicationHandler>());
  all.push_back(std::make_unique<ListingHandler>(kPublicationTable));
  all.push_back(std::make_unique<ListingHandler>(kPublicationSchema));
}

}  // namespace lockstep::schema::postgres
