#include <gmock/gmock.h>

#include "base/text.h"
#include "schema/postgres_support.h"
#include "support/paths.h"

namespace lockstep::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* kMetaHead = R"py(
from dataclasses import dataclass
from types import SimpleNamespace as Spec
from sqlalchemy import *
from sqlalchemy.orm import declarative_base
Base = declarative_base()
)py";

// The parameter is the major version of SQLAlchemy.
class ModelMeta : public testing::TestWithParam<std::string> {
 protected:
  std::string models(const std::string& body) const {
    return put(folder_, "models.py", kMetaHead + body);
  }

  static std::vector<std::string> options(const Database& database) {
    std::vector<std::string> all{"--python",
                                 required_variable("LOCKSTEP_TEST_SQLALCHEMY" + GetParam())};
    if (database.server() != "sqlite" && database.server() != "clickhouse") {
      all.insert(all.end(), {"--scratch", database.url()});
    }
    return all;
  }

  std::string plan(const Database& database, const std::string& body) const {
    return plan_of(database.url(), models(body), options(database));
  }

  // Applies the plan, and expects no drift afterwards.
  void migrate(const Database& database, const std::string& body) const {
    std::vector<std::string> as_sql = options(database);
    as_sql.emplace_back("--format=sql");
    const Finished script = schema_diff(database.url(), models(body), as_sql);
    ASSERT_EQ(script.code, 1) << script.err;
    database.execute(script.out);
    EXPECT_EQ(plan(database, body), "");
  }

 private:
  TemporaryFolder folder_;
};

constexpr const char* kPostgresModels = R"py(
@dataclass
class Key:
    name: str
    columns: list
    unique: bool = False
    where: str = None
    from_a_later_release: bool = False

class Berth(Base):
    __tablename__ = "berth"
    id = Column(Integer, primary_key=True)
    code = Column("Code", Text)
    metres = Column(Integer)
    feet = Column(Integer)
    class Meta:
        pg_schema = "port"
        comment = "It's 100% wet"
        pg_fillfactor = 70
        pg_rls = True
        pg_policies = [{"name": "short", "using": "metres < 20", "command": "select"}]
        indexes = [Key("long_berths", ["metres DESC"], where="metres > 50")]
        uniques = [{"name": "one_code", "columns": ["Code"], "include": ["metres"]}]
        checks = [{"name": "plain_code", "sql": "\"Code\" NOT LIKE '% :x'"}]
        class id:
            pg = Spec(identity="always", identity_start=500)
        class code:
            comment = "As painted"
            public = False
            pg = {"collation": "C", "storage": "external"}
        class feet:
            pg = {"generated": "metres::int * 3"}

class Call(Base):
    __tablename__ = "call"
    day = Column(Date, primary_key=True)
    berth = Column(Integer, ForeignKey("port.berth.id"))
    class Meta:
        pg_partition = {"strategy": "range", "columns": ["day"]}
        pg_partitions = [{"name": "call_old", "bound": "FROM (MINVALUE) TO ('2020-01-01')"},
                         {"name": "call_new", "bound": "DEFAULT"}]

class Busy(Base):
    __tablename__ = "busy"
    day = Column(Date, primary_key=True)
    class Meta:
        pg_view_query = "SELECT day, count(*) FROM call GROUP BY day"
        pg_view_materialized = True
        pg_indexes = [{"columns": ["day"], "unique": True}]
)py";

TEST_P(ModelMeta, PostgresGetsWhatIsDeclared) {
  const Database database("postgres");
  migrate(database, kPostgresModels);
  EXPECT_EQ(database.execute("INSERT INTO port.berth (metres) VALUES (4) RETURNING id, feet"),
            "500|12");
  EXPECT_EQ(database.execute("SELECT reloptions, relrowsecurity, obj_description(oid) FROM "
                             "pg_class WHERE relname = 'berth'"),
            "{fillfactor=70}|t|It's 100% wet");
  EXPECT_EQ(database.execute("SELECT attstorage, attcollation::regcollation, "
                             "col_description(attrelid, attnum) FROM pg_attribute WHERE attname = "
                             "'Code' AND attrelid = 'port.berth'::regclass"),
            "e|\"C\"|As painted");
  EXPECT_EQ(database.execute("SELECT indexdef FROM pg_indexes WHERE indexname ~ '^(long|one|uq)_' "
                             "ORDER BY indexname"),
            "CREATE INDEX long_berths ON port.berth USING btree (metres DESC) WHERE (metres > 50)\n"
            "CREATE UNIQUE INDEX one_code ON port.berth USING btree (\"Code\") INCLUDE (metres)\n"
            "CREATE UNIQUE INDEX uq_busy_day ON public.busy USING btree (day)");
  EXPECT_EQ(database.execute("INSERT INTO call VALUES ('1999-01-01', 500) "
                             "RETURNING tableoid::regclass"),
            "call_old");
}

TEST_P(ModelMeta, PostgresComparesDeclaredSettingsThatAreOtherwiseUnmanaged) {
  const Database database("postgres");
  migrate(database, kPostgresModels);
  database.execute(R"(
    ALTER TABLE port.berth SET (fillfactor = 90), DISABLE ROW LEVEL SECURITY,
      ALTER "Code" SET STORAGE MAIN;
    ALTER POLICY short ON port.berth USING (true);)");
  migrate(database, kPostgresModels);
  EXPECT_EQ(database.execute("SELECT reloptions, relrowsecurity, attstorage, pg_get_expr(polqual, "
                             "polrelid) FROM pg_policy JOIN pg_class c ON c.oid = polrelid JOIN "
                             "pg_attribute ON attrelid = polrelid AND attname = 'Code'"),
            "{fillfactor=70}|t|e|(metres < 20)");
}

constexpr const char* kFamily = R"py(
class Stamped:
    stamp = Column(Integer)
    class Meta:
        pg_fillfactor = 60
        indexes = [{"columns": ["stamp"]}]

class Noted(Base):
    __abstract__ = True
    class Meta:
        comment = "Inherited"

class Vessel(Stamped, Noted):
    __tablename__ = "vessel"
    id = Column(Integer, primary_key=True)
    class Meta:
        pg_fillfactor = 50
        indexes = [{"name": "both", "columns": ["id", "stamp"]}]

class Barge(Vessel):
    tons = Column(Integer)
    class Meta:
        indexes = [{"columns": ["tons"]}]

class Tug(Vessel):
    __tablename__ = "tug"
    id = Column(ForeignKey("vessel.id"), primary_key=True)
)py";

TEST_P(ModelMeta, BasesAndMixinsAddToListsAndYieldToTheModel) {
  const Database database("postgres");
  migrate(database, kFamily);
  EXPECT_EQ(database.execute("SELECT relname, reloptions, obj_description(oid) FROM pg_class WHERE "
                             "relname IN ('tug', 'vessel') ORDER BY 1"),
            "tug|{fillfactor=60}|Inherited\nvessel|{fillfactor=50}|Inherited");
  EXPECT_EQ(database.execute("SELECT indexname FROM pg_indexes WHERE schemaname = 'public' AND "
                             "indexname !~ 'pkey' ORDER BY 1"),
            "both\nidx_vessel_stamp\nidx_vessel_tons");
}

// Each engine takes its own attributes, and passes over those of the others.
constexpr const char* kPortable = R"py(
class Crate(Base):
    __tablename__ = "crate"
    id = Column(Integer, primary_key=True)
    label = Column(String(20))
    seen = Column(DateTime)
    loud = Column(String(20))
    class Meta:
        pg_fillfactor = 70
        my_collate = "utf8mb4_bin"
        my_row_format = "COMPACT"
        mdb_page_compressed = True
        sq_strict = True
        sq_without_rowid = True
        uniques = [{"name": "one_label", "columns": ["label"]}]
        checks = [{"name": "no_blank", "expression": "label <> ''"}]
        indexes = [{"name": "by_seen", "columns": ["seen"]}]
        class id:
            my = {"unsigned": True}
        class label:
            my = Spec(charset="latin1", collate="latin1_bin", unsigned=False)
            sq = {"collate": "NOCASE"}
        class seen:
            my = {"on_update": "CURRENT_TIMESTAMP"}
        class loud:
            mdb = {"invisible": True}
            sq = {"generated": "upper(label)"}
)py";

TEST_P(ModelMeta, MysqlAndMariadbGetWhatIsDeclared) {
  for (const std::string server : {"mysql84", "mariadb"}) {
    const Database database(server);
    migrate(database, kPortable);
    const std::string table = to_lower(database.execute("SHOW CREATE TABLE crate"));
    for (const char* part :
         {"unsigned not null auto_increment", "collate latin1_bin", "on update current_timestamp",
          "unique key `one_label`", "key `by_seen`", "`no_blank` check", "collate=utf8mb4_bin",
          "row_format=compact"}) {
      EXPECT_THAT(table, HasSubstr(part));
    }
    EXPECT_EQ(contains(table, "invisible"), server == "mariadb");
    EXPECT_EQ(contains(table, "page_compressed"), server == "mariadb");
  }
}

TEST_P(ModelMeta, SqliteGetsWhatIsDeclared) {
  const Database database("sqlite");
  migrate(database, kPortable);
  EXPECT_EQ(database.execute("SELECT wr || strict FROM pragma_table_list('crate')"), "11");
  EXPECT_EQ(database.execute("INSERT INTO crate (id, label) VALUES (1, 'Tea'); "
                             "SELECT loud FROM crate WHERE label = 'tEA'"),
            "TEA");
}

constexpr const char* kClickHouseModels = R"py(
class Ping(Base):
    __tablename__ = "ping"
    ship = Column(Integer, primary_key=True)
    at = Column(DateTime)
    port = Column(String)
    knots = Column(Float)
    class Meta:
        ch_engine = Spec(name="ReplacingMergeTree", args=("at",), settings=None)
        ch_order_by = ["ship", "at"]
        ch_partition_by = "toYear(at)"
        ch_ttl = ["at + INTERVAL 50 YEAR"]
        ch_settings = {"index_granularity": "1024"}
        ch_indexes = [{"name": "by_knots", "columns": ["knots"], "type": "minmax"}]
        class port:
            ch = {"low_cardinality": True, "nullable": True, "codec": "ZSTD(2)"}
        class knots:
            ch = Spec(default_expression="1.5", nullable=False)

class Daily:
    __tablename__ = "daily"
    class Meta:
        ch = Spec(source=Ping, group_by=[func.toDate(Ping.at).label("day")], order_by=["day"],
                  aggregates=[Spec(func="max", arg=Ping.knots, arg_types=(), alias="top")])

class Ships:
    __tablename__ = "ships"
    ship = Column(Integer)
    class Meta:
        ch = {"select": Ping.ship, "engine": {"type": "MergeTree"}, "order_by": "ship"}

class Speed(Base):
    __tablename__ = "speed"
    ship = Column(Integer, primary_key=True)
    knots = Column(Float)
    class Meta:
        ch_dictionary = True
        ch_dict_layout = "complex_key_hashed"
        ch_dict_source = {"clickhouse": {"table": "ping"}}
        ch_dict_lifetime = 60
)py";

TEST_P(ModelMeta, ClickHouseGetsTablesViewsAndDictionaries) {
  const Database database("clickhouse");
  migrate(database, kClickHouseModels);
  EXPECT_EQ(database.execute("SELECT engine_full FROM system.tables WHERE database = "
                             "currentDatabase() AND name = 'ping'"),
            "ReplacingMergeTree(at) PARTITION BY toYear(at) ORDER BY (ship, at) TTL at + "
            "toIntervalYear(50) SETTINGS index_granularity = 1024");
  EXPECT_EQ(database.execute("SELECT concat(type, compression_codec) FROM system.columns WHERE "
                             "database = currentDatabase() AND table = 'ping' ORDER BY position"),
            "Int32\nDateTime\nLowCardinality(Nullable(String))CODEC(ZSTD(2))\nFloat64");
  database.execute("INSERT INTO ping (ship, at) VALUES (7, now())");
  EXPECT_EQ(database.execute("SELECT maxMerge(top) FROM daily"), "1.5");
  EXPECT_EQ(database.execute("SELECT ship FROM ships"), "7");
  EXPECT_EQ(database.execute("SELECT engine FROM system.tables WHERE database = currentDatabase() "
                             "AND name = 'speed'"),
            "Dictionary");
  EXPECT_THAT(plan(database, replace_all(kClickHouseModels, "50 YEAR", "40 YEAR")),
              StartsWith("alter_ttl ping"));
}

std::string buoy_with(const std::string& meta) {
  return R"py(
class Buoy(Base):
    __tablename__ = "buoy"
    id = Column(Integer, primary_key=True)
    class Meta:
        )py" +
         replace_all(meta, "\n", "\n        ");
}

TEST_P(ModelMeta, RefusesByNameWhatItDoesNotKnowOrCannotHonour) {
  struct Case {
    const char* server;
    const char* meta;
    const char* message;
  };
  for (const auto& [server, meta, message] : std::vector<Case>{
           {"sqlite", "ch_orderby = 'id'",
            "Buoy.Meta: unknown attribute 'ch_orderby'; the nearest known name is 'ch_order_by'"},
           {"sqlite", "coment = 'x'", "unknown attribute 'coment'"},
           {"sqlite", "comment = 'x'\ncolour = 'red'", "unknown attribute 'colour'"},
           {"sqlite", "class idd: comment = 'x'", "column 'idd'; the nearest known name is 'id'"},
           {"sqlite", "class id: sq = {'colate': 'x'}", "Meta.id.sq: unknown attribute 'colate'"},
           {"sqlite", "sq_strict = 'no'", "'sq_strict' must be True or False"},
           {"sqlite", "indexes = [{'columns': ['id'], 'include': ['id']}]",
            "Buoy.Meta.indexes[0]: 'include' cannot be honoured"},
           {"sqlite", "pg_view_query = 'SELECT 1'", "'pg_view_query' declares a view"},
           {"postgres", "pg_on_commit = 'DROP'", "'pg_on_commit' cannot be honoured"},
           {"clickhouse", "uniques = [{'columns': ['id']}]", "'uniques' cannot be honoured"},
           {"clickhouse", "ch = {'sort_by': 'id'}", "Buoy.Meta.ch: unknown attribute 'sort_by'"},
       }) {
    EXPECT_THAT(plan(Database(server), buoy_with(meta)),
                testing::AllOf(StartsWith("MODELS_FAILED"), HasSubstr(message)));
  }
}

TEST_P(ModelMeta, LeavesTheMetaOfOtherLibrariesAlone) {
  const Database database("sqlite", "CREATE TABLE buoy (id INTEGER NOT NULL, PRIMARY KEY (id))");
  EXPECT_EQ(plan(database, buoy_with("ordering = ['id']\nindexes = ['id']")), "");
  EXPECT_EQ(plan(database, buoy_with("searchable = True")), "");
}

TEST_P(ModelMeta, ADefaultThatIsStatedIsCompared) {
  const Database database("postgres",
                          R"(CREATE TABLE t (id int PRIMARY KEY, s text) WITH (fillfactor = 50);
    ALTER TABLE t ENABLE ROW LEVEL SECURITY, ALTER s SET STORAGE MAIN; CREATE POLICY p ON t USING (true))");
  const std::string model = R"py(
class T(Base):
    __tablename__ = "t"
    id = Column(Integer, primary_key=True, autoincrement=False)
    s = Column(Text)
    class Meta:
        pg_unlogged = False
)py";
  EXPECT_EQ(plan(database, model), "");
  EXPECT_EQ(plan(database, model + R"py(        pg_rls = False
        pg_policies = []
        class s:
            pg = {"storage": "extended"}
)py"),
            "drop_policy t.p [caution]\nalter_column_settings t.s\ndisable_row_security t "
            "[caution]\n");
}

INSTANTIATE_TEST_SUITE_P(Sqlalchemy, ModelMeta, testing::Values("1", "2"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace lockstep::test
