// Text search parsers, templates, dictionaries and configurations.

#include <algorithm>
#include "base/text.h"
#include "engines/postgres/schema/annotations.h"
#include "engines/postgres/schema/handler.h"
#include "engines/postgres/schema/tokens.h"

namespace lockstep::schema::postgres {
namespace {

constexpr std::string_view kStaleVectors =
    "vectors and indexes that were computed before stay as they are";

// Its definition is the list of options that creates it.
class TextSearchHandler : public Handler {
 public:
  TextSearchHandler(std::string_view kind, std::string_view keyword, std::string query,
                    Attributes alterable = {})
      : Handler({.kind = kind,
                 .keyword = keyword,
                 .phase = kTypes,
                 .drop_phase = kDropTypes,
                 .declarable = false,
                 .alterable = std::move(alterable)}),
        query_(std::move(query)) {}

  std::string extract(int /*version*/) const override { return query_; }

  void create(const Object& to, Steps& steps) const override {
    const std::string options =
        to.spec[kDefinition] + (to.spec.has(kArguments) ? ", " + to.spec[kArguments] : "");
    Step& step = create_step(to, steps)
                     .shows("", for_display(options))
                     .sql("CREATE {} ({})", reference(to), options);
    change_mappings("", to, step);
  }

 private:
  static constexpr std::string_view kArguments = "arguments";

  // "TOKEN WITH DICTIONARIES" for each type of token.
  void change_mappings(const std::string& before, const Object& to, Step& step) const {
    const std::vector<std::string> held = split_list(before, ";");
    const std::vector<std::string> wanted = split_list(to.spec["mappings"], ";");
    for (const std::string& mapping : held) {
      if (!has(wanted, mapping)) {
        step.sql("ALTER {} DROP MAPPING FOR {}", reference(to), first_token(mapping).text);
      }
    }
    for (const std::string& mapping : wanted) {
      if (!has(held, mapping)) {
        step.sql("ALTER {} ADD MAPPING FOR {}", reference(to), mapping);
      }
    }
  }

  // An option without a value is removed.
  void change_arguments(const Object& from, const Object& to, Step& step) const {
    std::vector<std::string> options;
    for (const std::string& option : split_list(from.spec[kArguments])) {
      options.emplace_back(first_token(option).text);
    }
    std::ranges::move(split_list(to.spec[kArguments]), std::back_inserter(options));
    step.shows(from.spec[kArguments], to.spec[kArguments])
        .sql("ALTER {} ({})", reference(to), join(options, ", "));
  }

  void modify(const Object& from, const Object& to, Steps& steps) const override {
    const bool has_new_arguments = from.spec[kArguments] != to.spec[kArguments];
    if (has_new_arguments || from.spec["mappings"] != to.spec["mappings"]) {
      Step& step = steps.alter(from, to, "alter_" + to.kind, kTypes).takes_away();
      has_new_arguments ? change_arguments(from, to, step)
                        : change_mappings(from.spec["mappings"], to, step);
      step.operation.add_reason(kStaleVectors);
    }
  }

  std::string query_;
};

constexpr const char* kParsers = R"(
  SELECT concat('3601/', oid), concat('2615/', prsnamespace), quote_ident(prsname),
    concat_ws(', ', 'START = ' || prsstart, 'GETTOKEN = ' || prstoken, 'END = ' || prsend,
      'LEXTYPES = ' || prslextype, 'HEADLINE = ' || nullif(prsheadline::oid, 0)::regproc) AS definition
  FROM pg_ts_parser WHERE oid >= 16384)";

constexpr const char* kTemplates = R"(
  SELECT concat('3764/', oid), concat('2615/', tmplnamespace), quote_ident(tmplname),
    concat_ws(', ', 'INIT = ' || nullif(tmplinit::oid, 0)::regproc, 'LEXIZE = ' || tmpllexize) AS definition
  FROM pg_ts_template WHERE oid >= 16384)";

constexpr const char* kDictionaries = R"(
  SELECT concat('3600/', d.oid), concat('2615/', dictnamespace), quote_ident(dictname),
    dictowner::regrole AS owner, dictinitoption AS arguments,
    format('TEMPLATE = %s.%I', tmplnamespace::regnamespace, tmplname) AS definition
  FROM pg_ts_dict d JOIN pg_ts_template t ON t.oid = dicttemplate WHERE d.oid >= 16384)";

constexpr const char* kConfigurations = R"(
  SELECT concat('3602/', c.oid), concat('2615/', cfgnamespace), quote_ident(cfgname),
    cfgowner::regrole AS owner, format('PARSER = %s.%I', prsnamespace::regnamespace, prsname) AS definition,
    (SELECT string_agg(quote_ident(alias) || ' WITH ' || dictionaries, '; ' ORDER BY tokid)
     FROM ts_token_type(cfgparser), LATERAL (
       SELECT string_agg(mapdict::regdictionary::text, ', ' ORDER BY mapseqno) AS dictionaries
       FROM pg_ts_config_map WHERE mapcfg = c.oid AND maptokentype = tokid) AS mapped) AS mappings
  FROM pg_ts_config c JOIN pg_ts_parser p ON p.oid = cfgparser WHERE c.oid >= 16384)";

}  // namespace

void add_text_search_handlers(Handlers& all) {
  const auto add = [&](std::string_view kind, std::string_view keyword, const char* query,
                       Attributes alterable) {
    all.push_back(std::make_unique<TextSearchHandler>(kind, keyword, query, std::move(alterable)));
  };
  add("text_search_parser", "TEXT SEARCH PARSER", kParsers, {});
  add("text_search_template", "TEXT SEARCH TEMPLATE", kTemplates, {});
  add("text_search_dictionary", "TEXT SEARCH DICTIONARY", kDictionaries, {"arguments"});
  add("text_search_configuration", "TEXT SEARCH CONFIGURATION", kConfigurations, {"mappings"});
}

}  // namespace lockstep::schema::postgres
