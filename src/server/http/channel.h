#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace lockstep::server {

namespace asio = boost::asio;

// One client's socket, plain or under TLS. It is used on the listener's thread alone, for one
// operation at a time. An operation fails once the socket is closed or its deadline has passed.
class Channel : public std::enable_shared_from_this<Channel> {
 public:
  using Done = std::function<void(bool succeeded)>;

  // `tls` is null for a plain socket, and otherwise outlives the channel.
  Channel(asio::ip::tcp::socket socket, asio::ssl::context* tls);

  void set_deadline(std::chrono::seconds from_now);
  void clear_deadline() { timer_.cancel(); }

  void handshake(Done done);

  // Appends at least one byte to `input`, which must last until `done`.
  void read(std::string& input, Done done);

  // Sets its own deadline, which moves on whenever the client takes some bytes.
  void write(std::string bytes, Done done);

  // Closing a socket with unread bytes would reset it, and the client might never see its answer.
  // So this ends the output, drops what still arrives for a while, and then closes.
  void finish();

  void close();

 private:
  void write_from(size_t offset, Done done);
  void drain();

  asio::ip::tcp::socket socket_;
  std::optional<asio::ssl::stream<asio::ip::tcp::socket&>> tls_;
  asio::steady_timer timer_;
  std::array<char, 16384> arrived_{};
  std::string leaving_;
};

}  // namespace lockstep::server
