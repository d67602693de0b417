#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "server/http/message.h"

namespace lockstep::server {

struct ListenOptions {
  std::string host = "127.0.0.1";
  int port = 8642;  // Zero takes a free one.
  std::string certificate;
  std::string private_key;
};

// A bound socket, and the threads that answer on it.
class Listener {
 public:
  // It is called from many threads at once.
  using Handler = std::function<Response(const Request&)>;

  // Throws LISTEN_FAILED or TLS_FAILED.
  Listener(const ListenOptions& options, size_t largest_body);
  ~Listener();

  // Such as http://127.0.0.1:8642.
  const std::string& url() const { return url_; }

  // Returns once `stop` is requested and the requests under way are answered.
  void serve(const Handler& handler, const std::stop_token& stop);

 private:
  class Socket;

  std::unique_ptr<Socket> socket_;
  size_t largest_body_;
  std::string url_;
};

}  // namespace lockstep::server
