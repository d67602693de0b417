#pragma once

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/thread_pool.hpp>
#include <memory>

#include "server/http/channel.h"
#include "server/http/listener.h"
#include "server/http/wire.h"

namespace lockstep::server {

// A download holds a worker and a session of the store for as long as its client takes.
inline constexpr int kMostDownloads = 32;

// What all exchanges of a listener share.
struct Answering {
  asio::io_context& io;
  asio::thread_pool& workers;
  const Listener::Handler& handler;
  size_t largest_body;
  std::atomic<int> downloads = 0;
  bool is_stopping = false;  // For the listener's thread alone.
};

// One request and its answer, after which the connection ends. All waiting for the client happens
// on the listener's thread, so a slow one holds no worker unless it downloads.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(std::shared_ptr<Channel> channel, Answering& shared);

  // These are for the listener's thread.
  void start();
  bool waits_for_client() const { return stage_ != Stage::answering; }
  void cut() { channel_->close(); }

 private:
  enum class Stage { reading, answering, writing };

  void read_more();
  void advance();
  void send(const Response& response);

  // These run on a worker.
  void answer(const Request& request);
  void download(const Response& response);
  void write_and_wait(std::string bytes);

  std::shared_ptr<Channel> channel_;
  Answering& shared_;
  RequestParser parser_;
  std::string input_;
  Stage stage_ = Stage::reading;
};

}  // namespace lockstep::server
