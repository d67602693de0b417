#include "sql/conformance/key_checks.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "sql/conformance/probe.h"
#include "value/packing.h"

namespace lockstep::conformance {
namespace {

// Twins by case, accent and padding, which make a group larger than any page below; a true
// duplicate; and strings that collations order unlike their bytes. All of it is Latin-1.
constexpr std::array kKeys{"baker",   "BAKER",   "bakér", "baker ", "Baker",  "baker",
                           "baker  ", "bak",     "a-b",   "a b",    "ab",     "straße",
                           "strasse", "baker\t", "",      " ",      "bakers", "Zed"};
constexpr int64_t kOtherCase = 1;
constexpr int64_t kOtherAccent = 2;
constexpr int64_t kOtherPadding = 3;

constexpr std::array<uint64_t, 2> kPageSizes{1, 4};

// More keys than one statement holds.
constexpr int kManyKeys = 520;

std::string packed_text(std::string_view text) { return pack(std::array{Value::of_text(text)}); }

void fill_with_twins(ScratchTable& table) {
  constexpr std::array kSecondParts{"1", "NULL", "2", "1", "NULL"};
  std::vector<ScratchTable::NewRow> rows;
  for (const char* key : kKeys) {
    rows.push_back({table.text_literal(key), kSecondParts[rows.size() % kSecondParts.size()]});
  }
  rows.insert(rows.end(), {{"NULL", "NULL"}, {"NULL", "1"}, {"NULL", "NULL"}});
  table.fill(rows);
  table.add_index();
}

// What the column's `=` is seen to overlook.
std::vector<std::string> blind_spots(Probe& probe) {
  const std::vector<int64_t> equal = probe.natively_equal(Value::of_text(kKeys[0]));
  std::vector<std::string> spots;
  for (const auto& [row, spot] : {std::pair{kOtherCase, "case"}, std::pair{kOtherAccent, "accents"},
                                  std::pair{kOtherPadding, "padding"}}) {
    if (std::ranges::find(equal, row) != equal.end()) {
      spots.emplace_back(spot);
    }
  }
  return spots;
}

class CollationChecks {
 public:
  CollationChecks(ScratchTable& table, const ScratchType& type, Guards guards,
                  const CheckHandler& handler)
      : table_(table), guards_(guards), handler_(handler) {
    fill_with_twins(table_);
    with_probe({"k"}, [&](Probe& probe) { blind_to_ = blind_spots(probe); });
    name_ = replace_all(type.sql, "{name}", "scratch") +
            (blind_to_.empty() ? "" : ", blind to " + join(blind_to_, ", "));
  }

  void run(bool must_be_hostile) {
    run_check({.group = kKeyedLookup, .name = name_, .needs_guard = !blind_to_.empty()}, handler_,
              [&](Check&) { check_lookups(must_be_hostile); });
    run_check({.group = kPageWalk, .name = name_, .needs_guard = true}, handler_,
              [&](Check&) { check_walks(); });
  }

  void run_full_batches() {
    run_check({.group = kKeyedLookup, .name = "statements of the largest size"}, handler_,
              [&](Check&) {
                with_probe({"k"}, [](Probe& probe) { look_up_many(probe, 1); });
                with_probe({"k", "j"}, [](Probe& probe) { look_up_many(probe, 2); });
              });
  }

 private:
  void with_probe(const std::vector<std::string>& key, const std::function<void(Probe&)>& use) {
    table_.read([&](Connection& connection, const Table& table) {
      Probe probe(connection, table, key, guards_);
      use(probe);
    });
  }

  void check_lookups(bool must_be_hostile) {
    if (must_be_hostile && blind_to_.empty()) {
      fail("the column tells case, accents and padding apart, so it proves nothing");
    }
    with_probe({"k"}, [](Probe& probe) { probe.expect_lookups(); });
    with_probe({"k", "j"}, [](Probe& probe) { probe.expect_lookups(); });
  }

  void check_walks() {
    with_probe({"k"}, [](Probe& probe) {
      for (const uint64_t page_size : kPageSizes) {
        probe.expect_walk(page_size);
      }
    });
    with_probe({"k", "j"}, [](Probe& probe) { probe.expect_walk(2); });
    with_probe({"j", "k"}, [](Probe& probe) { probe.expect_walk(3); });
  }

  static void look_up_many(Probe& probe, size_t key_size) {
    std::set<std::string> keys;
    std::vector<int64_t> rows;
    for (const auto& [row, key] : probe.keys()) {
      keys.insert(key);
      rows.push_back(row);
    }
    for (int i = 0; i < kManyKeys; ++i) {
      const std::string absent = fmt::format("absent {:012}", i);
      const std::array values{Value::of_text(absent), Value::of_integer(i)};
      keys.insert(pack(Row(values).first(key_size)));
    }
    probe.expect_lookup({keys.begin(), keys.end()}, rows);
  }

  ScratchTable& table_;
  Guards guards_;
  const CheckHandler& handler_;
  std::vector<std::string> blind_to_;
  std::string name_;
};

// A hostile type may need an option that this server was set up without.
void check_hostile_type(Server& server, const ScratchType& type, Guards guards,
                        const CheckHandler& handler) {
  std::optional<ScratchTable> table;
  try {
    table.emplace(server, type);
  } catch (const Error& error) {
    if (error.error_class() == ErrorClass::runtime) {
      throw;
    }
    for (const std::string_view group : {kKeyedLookup, kPageWalk}) {
      handler({group, replace_all(type.sql, "{name}", "scratch"), Outcome::skipped, error.what()});
    }
    return;
  }
  CollationChecks(*table, type, guards, handler).run(true);
}

// What a recheck tries when it knows one spelling of a key: that, trimmed, and padded.
std::vector<std::string> spellings(std::string_view key, const ColumnType& type) {
  const std::string trimmed(trim(key));
  std::set<std::string> all{packed_text(key), packed_text(trimmed)};
  if (type.padded && type.length) {
    all.insert(packed_text(fmt::format("{:<{}}", trimmed, *type.length)));
  }
  return {all.begin(), all.end()};
}

}  // namespace

void check_collations(Server& server, Guards guards, const CheckHandler& handler) {
  {
    const ScratchType plain{server.sql().text};
    ScratchTable table(server, plain);
    CollationChecks checks(table, plain, guards, handler);
    checks.run(false);
    checks.run_full_batches();
  }
  for (const ScratchType& type : server.sql().hostile) {
    check_hostile_type(server, type, guards, handler);
  }
}

void check_padded_keys(Server& server, Guards guards, const CheckHandler& handler) {
  const auto check = [&](const std::string& name, const std::string& type,
                         const std::function<void(Probe&, Check&)>& body) {
    run_check({.group = kPaddedKeys, .name = name}, handler, [&](Check& running) {
      ScratchTable table(server, {type});
      table.fill({{"'AB'"}, {"'ABC'"}, {"' AB'"}, {"'ABCDE'"}});
      table.read([&](Connection& connection, const Table& described) {
        Probe probe(connection, described, {"k"}, guards);
        body(probe, running);
      });
    });
  };
  check("a padded key against VARCHAR", server.sql().text, [](Probe& probe, Check& running) {
    running.needs_guard = !probe.natively_equal(Value::of_text("AB   ")).empty();
    probe.expect_lookup({packed_text("AB   ")}, {});
    probe.expect_lookup(spellings("AB   ", probe.first_column().type), {0});
  });
  if (server.sql().padded.empty()) {
    return;
  }
  check("a raw CHAR key", server.sql().padded, [](Probe& probe, Check&) {
    if (probe.first_column().type.padded != (probe.keys().at(0) == packed_text("AB   "))) {
      fail("the driver does not pad CHAR values the way that the dialect says");
    }
    probe.expect_lookups();
  });
  check("a trimmed key against CHAR", server.sql().padded, [](Probe& probe, Check&) {
    probe.expect_lookup(spellings("AB", probe.first_column().type), {0});
  });
}

}  // namespace lockstep::conformance
