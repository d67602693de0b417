#pragma once

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/thread_pool.hpp>
#include <memory>

#include "base/handle.h"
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
  std::atomic<int> uploads = 0;
  bool is_stopping = false;  // For the listener's thread alone.
};

// One request and its answer, after which the connection ends. All waiting for the client happens
// on the listener's thread, so a slow one holds no worker unless it downloads.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  enum class Stage { reading, answering, writing };

  Exchange(std::shared_ptr<Channel> channel, Answering& shared);

  // These are for the listener's thread.
  void start();
  Stage stage() const { return stage_; }
  void cut() { channel_->close(); }

 private:
  static void leave(std::atomic<int>* count) { --*count; }
  using Place = Handle<std::atomic<int>, leave>;

  // One of `most` places, for as long as the result lives. Throws BUSY.
  static Place take_place(std::atomic<int>& count, int most, std::string_view what);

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
  Place upload_;
  Stage stage_ = Stage::reading;
};

}  // namespace lockstep::server
