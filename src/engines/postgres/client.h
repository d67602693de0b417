#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/handle.h"
#include "engines/location.h"
#include "engines/postgres/result.h"
#include "engines/session.h"

struct pg_conn;

namespace lockstep::postgres {

// One pinned session: UTF-8, UTC, ISO dates, exact floats and no row security. search_path is left
// as the user has it. Every wait honours the options' stop token and stall timeout, after which the
// client is closed. For one thread at a time.
class Client {
 public:
  using Parameters = std::vector<std::optional<std::string>>;

  Client(const Location& location, SessionOptions options, Access access);

  // Runs exactly one statement: the server refuses text that holds two.
  Result query(const std::string& sql, const Parameters& parameters = {});

  // Runs statements separated by semicolons in one round trip, and returns the result of each.
  std::vector<Result> execute(const std::string& script);

  // Like execute, but the server's refusal comes back as a last, failed result.
  std::vector<Result> try_execute(const std::string& script);

  // The columns of one statement, which is parsed but not run.
  Result describe(const std::string& sql);

  // Runs a COPY ... TO STDOUT and passes on each message. Returns the server's count of rows.
  uint64_t copy_out(const std::string& sql, const std::function<void(std::string_view)>& consume);

  // Sets the pins and reads them back.
  void pin(const std::vector<Pin>& pins);

  int server_version() const;   // 150004 for 15.4.
  std::string address() const;  // host:port/database, as libpq settled them.
  std::string server_encoding() const;
  bool is_open() const;
  bool in_transaction() const;
  void set_stop(std::stop_token stop) { options_.stop = std::move(stop); }

  // Adds to the stall timeout from now on.
  void allow_silence(std::chrono::milliseconds more) { allowed_silence_ = more; }

 private:
  static void finish(pg_conn* connection);

  void connect(const Location& location);
  bool poll_socket(short events) const;
  void receive();
  void begin(const std::string& sql);
  void check_sent(int status);
  std::vector<Result> collect();
  void pass_on_copy_data(const std::function<void(std::string_view)>& consume);
  void abandon() noexcept;
  Error lost() const;

  SessionOptions options_;
  std::chrono::milliseconds allowed_silence_{0};
  Handle<pg_conn, finish> connection_;
};

std::string quote_name(std::string_view name);

// A string constant that means the same whatever standard_conforming_strings is.
std::string quote_text(std::string_view text);

}  // namespace lockstep::postgres
