#include "server/http/exchange.h"

#include <boost/asio/post.hpp>
#include <future>

#include "base/output.h"

namespace lockstep::server {
namespace {

// Each is for the whole, so that a trickle of bytes does not hold a connection for ever.
constexpr std::chrono::seconds kTimeForHeaders{10};
constexpr std::chrono::seconds kTimeForBody{60};

constexpr size_t kChunkBytes = 64 << 10;

// A body is held in memory before its sender has shown a token.
constexpr int kMostUploads = 48;

}  // namespace

Exchange::Exchange(std::shared_ptr<Channel> channel, Answering& shared)
    : channel_(std::move(channel)), shared_(shared), parser_(shared.largest_body) {}

Exchange::Place Exchange::take_place(std::atomic<int>& count, int most, std::string_view what) {
  Place place(&count);
  if (++count > most) {
    throw make_error("BUSY", "{} {} are under way; try again shortly", most, what);
  }
  return place;
}

void Exchange::start() {
  channel_->set_deadline(kTimeForHeaders);
  channel_->handshake(
      [self = shared_from_this()](bool succeeded) { succeeded ? self->read_more() : self->cut(); });
}

void Exchange::read_more() {
  channel_->read(input_, [self = shared_from_this()](bool succeeded) {
    try {
      succeeded ? self->advance() : self->cut();
    } catch (const std::exception&) {
      self->send(error_response(current_error()));
    }
  });
}

void Exchange::advance() {
  const bool had_headers = parser_.has_headers();
  parser_.parse(input_);
  if (parser_.is_done()) {
    channel_->clear_deadline();
    Request request = parser_.take();
    stage_ = Stage::answering;
    asio::post(shared_.workers,
               [self = shared_from_this(), request = std::move(request),
                work = asio::make_work_guard(shared_.io)] { self->answer(request); });
    return;
  }
  if (had_headers || !parser_.has_headers()) {
    read_more();
    return;
  }
  upload_ = take_place(shared_.uploads, kMostUploads, "uploads");
  const auto read_body = [self = shared_from_this()](bool /*succeeded*/) {
    self->channel_->set_deadline(kTimeForBody);
    self->read_more();
  };
  if (parser_.awaits_leave_to_send()) {
    channel_->write(std::string(kLeaveToSend), read_body);
  } else {
    read_body(true);
  }
}

void Exchange::send(const Response& response) {
  stage_ = Stage::writing;
  upload_.reset();
  const bool has_body = !parser_.has_headers() || !parser_.is_head();
  channel_->write(head_of(response) + (has_body ? response.body : ""),
                  [self = shared_from_this()](bool succeeded) {
                    succeeded && !self->shared_.is_stopping ? self->channel_->finish()
                                                            : self->cut();
                  });
}

void Exchange::answer(const Request& request) {
  Response response;
  try {
    response = shared_.handler(request);
    if (response.stream && !parser_.is_head()) {
      download(response);
      return;
    }
  } catch (const std::exception&) {
    response = error_response(current_error());
  }
  asio::post(shared_.io,
             [self = shared_from_this(), response = std::move(response)] { self->send(response); });
}

// Throws only before it has sent anything.
void Exchange::download(const Response& response) {
  const Place place = take_place(shared_.downloads, kMostDownloads, "downloads");
  try {
    write_and_wait(head_of(response));
    std::string pending;
    response.stream([&](std::string_view part) {
      pending += part;
      if (pending.size() >= kChunkBytes) {
        write_and_wait(chunk_of(std::exchange(pending, {})));
      }
    });
    write_and_wait((pending.empty() ? "" : chunk_of(pending)) + chunk_of(""));
  } catch (const std::exception&) {
    print_message(fmt::format("lockstep: a download was cut off: {}", current_error().what()));
  }
  asio::post(shared_.io, [channel = channel_] { channel->finish(); });
}

void Exchange::write_and_wait(std::string bytes) {
  const auto written = std::make_shared<std::promise<bool>>();
  std::future<bool> outcome = written->get_future();
  asio::post(shared_.io, [this, written, bytes = std::move(bytes)]() mutable {
    stage_ = Stage::writing;
    if (shared_.is_stopping) {
      cut();
    }
    channel_->write(std::move(bytes), [written](bool succeeded) { written->set_value(succeeded); });
  });
  if (!outcome.get()) {
    throw make_error("OUTPUT_FAILED", "the client went away");
  }
}

}  // namespace lockstep::server
