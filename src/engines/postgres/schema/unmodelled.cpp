#include "engines/postgres/schema/catalog.h"

#include "base/text.h"

namespace lockstep::schema::postgres {
namespace {

// Kinds that have a handler are here too, since older snapshots hold them in this form.
// Each gives the catalog, the oid and what can be seen of the definition. The options of user
// mappings and subscriptions are left out, and those of servers digested: they hold passwords.
constexpr const char* kWholeObjects = R"(
  SELECT tableoid, oid, concat_ws(' ', oprcode::regprocedure, nullif(oprcom, 0)::regoperator,
    nullif(oprnegate, 0)::regoperator, oprrest, oprjoin, oprcanmerge, oprcanhash)
  FROM pg_operator WHERE oid >= 16384
  UNION ALL SELECT tableoid, oid, concat_ws(' ', castfunc::regprocedure, castcontext, castmethod)
  FROM pg_cast WHERE oid >= 16384
  UNION ALL SELECT tableoid, oid, concat_ws(' ', opcintype::regtype, opcdefault, opckeytype::regtype)
  FROM pg_opclass WHERE oid >= 16384
  UNION ALL SELECT tableoid, oid, array_to_string(ARRAY(
    SELECT concat(amopstrategy, ' ', amopopr::regoperator) COLLATE "C" FROM pg_amop WHERE amopfamily = f.oid
    UNION SELECT concat(amprocnum, ' ', amproc::regprocedure) FROM pg_amproc WHERE amprocfamily = f.oid
    ORDER BY 1), ', ')
  FROM pg_opfamily f WHERE oid >= 16384
  UNION ALL SELECT tableoid, oid, array_to_string(ARRAY(
    SELECT concat(maptokentype, ' ', mapdict::regdictionary) FROM pg_ts_config_map
    WHERE mapcfg = c.oid ORDER BY maptokentype, mapseqno), ', ')
  FROM pg_ts_config c WHERE oid >= 16384
  UNION ALL SELECT tableoid, oid,
    concat_ws(' ', (SELECT tmplname FROM pg_ts_template WHERE oid = dicttemplate), dictinitoption)
  FROM pg_ts_dict WHERE oid >= 16384
  UNION ALL SELECT tableoid, oid, concat_ws(' ', prsstart, prstoken, prsend, prsheadline, prslextype)
  FROM pg_ts_parser WHERE oid >= 16384
  UNION ALL SELECT tableoid, oid, concat_ws(' ', tmplinit, tmpllexize)
  FROM pg_ts_template WHERE oid >= 16384
  UNION ALL SELECT tableoid, oid, concat_ws(' ', conforencoding, contoencoding, conproc, condefault)
  FROM pg_conversion WHERE oid >= 16384
  UNION ALL SELECT tableoid, oid, concat_ws(' ', lanpltrusted, lanplcallfoid::regproc)
  FROM pg_language WHERE oid >= 16384
  UNION ALL SELECT tableoid, oid, concat_ws(' ', trffromsql, trftosql) FROM pg_transform
  UNION ALL SELECT tableoid, oid, concat_ws(' ', amtype, amhandler) FROM pg_am WHERE oid >= 16384
  UNION ALL SELECT tableoid, oid, concat_ws(' ', typinput, typoutput, typlen)
  FROM pg_type WHERE oid >= 16384 AND typtype IN ('b', 'p') AND typcategory <> 'A'
  UNION ALL SELECT tableoid, oid, concat_ws(' ', evtevent, evtfoid::regproc, evtenabled, evttags)
  FROM pg_event_trigger
  UNION ALL SELECT tableoid, oid, concat_ws(' ', fdwhandler::regproc, md5(fdwoptions::text))
  FROM pg_foreign_data_wrapper
  UNION ALL SELECT tableoid, oid, concat_ws(' ', srvtype, srvversion, md5(srvoptions::text),
    (SELECT fdwname FROM pg_foreign_data_wrapper WHERE oid = srvfdw))
  FROM pg_foreign_server
  UNION ALL SELECT 'pg_user_mapping'::regclass, umid, '' FROM pg_user_mappings
  UNION ALL SELECT c.tableoid, c.oid, concat_ws(' ', md5(ftoptions::text),
    (SELECT srvname FROM pg_foreign_server WHERE oid = ftserver), pg_get_expr(relpartbound, c.oid),
    (SELECT string_agg(concat_ws(' ', quote_ident(attname), format_type(atttypid, atttypmod),
       CASE WHEN attnotnull THEN 'NOT NULL' END, attfdwoptions), ', ' ORDER BY attname)
     FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped))
  FROM pg_foreign_table JOIN pg_class c ON c.oid = ftrelid
  UNION ALL SELECT tableoid, oid, concat_ws(' ', to_jsonb(p) - 'oid' - 'pubowner' - 'pubgencols',
    CASE WHEN NOT puballtables THEN ARRAY(SELECT to_jsonb(t)::text COLLATE "C"
      FROM pg_publication_tables t WHERE t.pubname = p.pubname ORDER BY 1) END)
  FROM pg_publication p)";

// Each gives a kind, a name and a definition.
constexpr const char* kDetails = R"(
  SELECT 'subscription', quote_ident(subname), subpublications::text FROM pg_subscription
  WHERE subdbid = (SELECT oid FROM pg_database WHERE datname = current_database())
  UNION ALL SELECT 'security_label', (pg_identify_object(classoid, objoid, objsubid)).identity,
    provider || ' ' || label
  FROM pg_seclabel
  UNION ALL SELECT 'invalid_index', indexrelid::regclass::text, '' FROM pg_index
  WHERE NOT indisvalid AND (SELECT relkind FROM pg_class WHERE oid = indexrelid) = 'i'
  UNION ALL SELECT 'partition_trigger_state', concat(t.tgrelid::regclass, '.', quote_ident(t.tgname)),
    t.tgenabled::text
  FROM pg_trigger t JOIN pg_trigger p ON p.oid = t.tgparentid
  WHERE t.tgparentid <> 0 AND t.tgconstraint = 0 AND t.tgenabled <> p.tgenabled
  UNION ALL SELECT 'disabled_foreign_key', concat(tgrelid::regclass, '.',
    (SELECT quote_ident(conname) FROM pg_constraint WHERE oid = tgconstraint)), ''
  FROM pg_trigger WHERE tgisinternal AND tgconstraint <> 0 AND tgenabled = 'D'
  GROUP BY tgrelid, tgconstraint)";

constexpr const char* kSpecialNotNulls = R"(
  UNION ALL SELECT 'not_null_constraint', concat(conrelid::regclass, '.', quote_ident(conname)),
    pg_get_constraintdef(oid)
  FROM pg_constraint WHERE contype = 'n' AND conrelid >= 16384 AND (connoinherit OR NOT convalidated))";

}  // namespace

std::string unmodelled_sql(int version) {
  return fmt::format(R"(
    SELECT concat(catalog, '/', oid), replace(replace(found.type, ' ', '_'), '-', '_'),
      found.identity COLLATE "C", definition COLLATE "C"
    FROM ({}) AS whole (catalog, oid, definition), pg_identify_object(catalog, oid, 0) AS found
    UNION ALL SELECT '', * FROM ({}{}) AS details)",
                     kWholeObjects, kDetails, version >= 18 ? kSpecialNotNulls : "");
}

}  // namespace lockstep::schema::postgres
