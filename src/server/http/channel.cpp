#include "server/http/channel.h"

namespace lockstep::server {
namespace {

using boost::system::error_code;
using Transferred = std::function<void(const error_code&, size_t)>;

constexpr std::chrono::seconds kLongestWriteStall{30};
constexpr std::chrono::seconds kLongestDrain{5};

}  // namespace

Channel::Channel(asio::ip::tcp::socket socket, asio::ssl::context* tls)
    : socket_(std::move(socket)), timer_(socket_.get_executor()) {
  const int on = 1;
  setsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (tls != nullptr) {
    tls_.emplace(socket_, *tls);
  }
}

void Channel::set_deadline(std::chrono::seconds from_now) {
  timer_.expires_after(from_now);
  timer_.async_wait([channel = weak_from_this()](const error_code& cancelled) {
    if (const auto self = channel.lock(); self && !cancelled) {
      self->close();
    }
  });
}

void Channel::handshake(Done done) {
  if (!tls_) {
    done(true);
    return;
  }
  tls_->async_handshake(asio::ssl::stream_base::server,
                        [self = shared_from_this(),
                         done = std::move(done)](const error_code& error) { done(!error); });
}

void Channel::read(std::string& input, Done done) {
  Transferred append = [self = shared_from_this(), &input, done = std::move(done)](
                           const error_code& error, size_t size) {
    input.append(self->arrived_.data(), size);
    done(!error);
  };
  if (tls_) {
    tls_->async_read_some(asio::buffer(arrived_), std::move(append));
  } else {
    socket_.async_read_some(asio::buffer(arrived_), std::move(append));
  }
}

void Channel::write(std::string bytes, Done done) {
  leaving_ = std::move(bytes);
  write_from(0, std::move(done));
}

void Channel::write_from(size_t offset, Done done) {
  set_deadline(kLongestWriteStall);
  Transferred go_on = [self = shared_from_this(), offset, done = std::move(done)](
                          const error_code& error, size_t size) {
    if (!error && offset + size < self->leaving_.size()) {
      self->write_from(offset + size, done);
      return;
    }
    self->clear_deadline();
    done(!error);
  };
  const asio::const_buffer rest = asio::buffer(leaving_) + offset;
  if (tls_) {
    tls_->async_write_some(rest, std::move(go_on));
  } else {
    socket_.async_write_some(rest, std::move(go_on));
  }
}

void Channel::finish() {
  set_deadline(kLongestDrain);
  const auto end_output = [self = shared_from_this()](const error_code& /*unsent*/) {
    shutdown(self->socket_.native_handle(), SHUT_WR);
    self->drain();
  };
  if (tls_) {
    SSL_set_shutdown(tls_->native_handle(), SSL_RECEIVED_SHUTDOWN);  // Awaits no reply.
    tls_->async_shutdown(end_output);
  } else {
    end_output({});
  }
}

void Channel::drain() {
  socket_.async_read_some(asio::buffer(arrived_),
                          Transferred([self = shared_from_this()](const error_code& error, size_t) {
                            error ? self->close() : self->drain();
                          }));
}

void Channel::close() {
  error_code ignored;
  socket_.close(ignored);  // NOLINT(bugprone-unused-return-value): it is in `ignored` too.
  timer_.cancel();
}

}  // namespace lockstep::server
