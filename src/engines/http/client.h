#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/handle.h"
#include "engines/http/endpoint.h"
#include "source/session.h"

struct curl_slist;  // NOLINT(readability-identifier-naming): libcurl's name.

namespace lockstep::http {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct Request {
  std::string method = "GET";
  std::string target;  // The path and the query.
  Headers headers;
  std::string body;

  // How long the answer may take to begin before the stall timeout starts.
  std::chrono::milliseconds grace{0};
};

// One exchange at a time with one server, over a connection that is kept open. The caller pulls the
// body, so a slow reader holds the server back and nothing piles up. Redirects are not followed:
// credentials go to the endpoint alone. Every wait honours the options' stop token and timeouts.
class Client {
 public:
  Client(Endpoint endpoint, SessionOptions options);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { close(); }

  // Ends the last exchange, starts this one, and returns its status once the body begins.
  int send(Request request);

  // The last value of a header of the answer.
  std::optional<std::string> header(std::string_view name) const;
  const Headers& headers() const { return headers_; }

  // Whether the answer marks its own end, so that a cut connection cannot pass for it.
  bool is_framed() const;

  // Appends more of the body. False at its end; throws CONNECTION_LOST if it was cut short.
  bool receive(std::string& body);

  // The rest of the body. Throws LIMIT_EXCEEDED past `limit` bytes.
  std::string receive_all(size_t limit);

  // Drops the connection if the answer is unfinished.
  void close() noexcept;

  // Sends a request that cancels work, whatever the stop token says. Waits briefly and never fails.
  void send_farewell(Request request) noexcept;

  const Endpoint& endpoint() const { return endpoint_; }
  const SessionOptions& options() const { return options_; }
  void set_stop(std::stop_token stop) { options_.stop = std::move(stop); }

 private:
  static void free_transfer(void* transfer);
  static void free_pool(void* pool);
  static void free_list(curl_slist* list);
  static size_t on_header(char* bytes, size_t size, size_t count, void* client);
  static size_t on_body(char* bytes, size_t size, size_t count, void* client);

  void configure();
  void set_headers(const Headers& headers);
  void await_body(std::chrono::milliseconds grace = {});
  Error failure() const;

  Endpoint endpoint_;
  SessionOptions options_;
  Request request_;
  Handle<curl_slist, free_list> header_list_;
  Handle<void, free_pool> pool_;
  Handle<void, free_transfer> transfer_;
  std::array<char, 256> error_text_{};

  bool running_ = false;
  int outcome_ = 0;  // libcurl's code, once the exchange has ended.
  Headers headers_;
  bool has_all_headers_ = false;
  std::string arrived_;
  std::chrono::steady_clock::time_point last_heard_;
};

// For a status that the engine's protocol does not explain, such as a proxy's.
Error status_error(int status, std::string_view body);

}  // namespace lockstep::http
