#include "server/http/listener.h"

#include <boost/asio/post.hpp>
#include <list>

#include "base/text.h"
#include "server/http/exchange.h"

namespace lockstep::server {
namespace {

using Tcp = asio::ip::tcp;

constexpr size_t kWorkers = 48 + kMostDownloads;

// Leaves descriptors for the store and for runs under the usual limit of 1,024.
constexpr size_t kMostConnections = 640;
constexpr std::chrono::milliseconds kPauseAfterFailedAccept{20};

std::optional<asio::ssl::context> tls_context(const ListenOptions& options) {
  if (options.certificate.empty() != options.private_key.empty()) {
    throw make_error("USAGE", "--tls-cert and --tls-key go together");
  }
  if (options.certificate.empty()) {
    return std::nullopt;
  }
  asio::ssl::context context(asio::ssl::context::tls_server);
  SSL_CTX* const handle = context.native_handle();
  SSL_CTX_set_min_proto_version(handle, TLS1_2_VERSION);
  SSL_CTX_set_default_passwd_cb(handle, [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(handle, options.certificate.c_str()) != 1 ||
      SSL_CTX_use_PrivateKey_file(handle, options.private_key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(handle) != 1) {
    throw make_error("TLS_FAILED",
                     "{} and {} must be a PEM certificate chain and its unencrypted key",
                     options.certificate, options.private_key);
  }
  return context;
}

// On the first address of the host that can be bound.
Tcp::acceptor listen_on(asio::io_context& io, const ListenOptions& options) {
  std::string cause = "no such host";
  boost::system::error_code unresolved;
  for (const auto& entry : Tcp::resolver(io).resolve(options.host, std::to_string(options.port),
                                                     Tcp::resolver::passive, unresolved)) {
    try {
      return {io, entry.endpoint()};
    } catch (const boost::system::system_error& error) {
      cause = error.code().message();
    }
  }
  throw make_error("LISTEN_FAILED",
                   "cannot listen on {} port {}: {}; choose another with --host or --port",
                   options.host, options.port, cause);
}

}  // namespace

class Listener::Socket {
 public:
  explicit Socket(const ListenOptions& options)
      : tls_(tls_context(options)), acceptor_(listen_on(io_, options)), pause_(io_) {}

  int port() const { return acceptor_.local_endpoint().port(); }

  void serve(const Handler& handler, size_t largest_body, const std::stop_token& stop) {
    asio::thread_pool workers(kWorkers);
    Answering shared{
        .io = io_, .workers = workers, .handler = handler, .largest_body = largest_body};
    const std::stop_callback on_stop(stop, [&] { asio::post(io_, [&] { wind_down(shared); }); });
    accept(shared);
    io_.run();
    workers.join();
  }

 private:
  void accept(Answering& shared) {
    acceptor_.async_accept([&](const boost::system::error_code& error, Tcp::socket socket) {
      if (shared.is_stopping) {
        return;
      }
      std::erase_if(exchanges_, [](const auto& exchange) { return exchange.expired(); });
      // An error most often means that the process has no descriptor left.
      if ((error || exchanges_.size() >= kMostConnections) && !cut_oldest()) {
        pause_.expires_after(kPauseAfterFailedAccept);
        pause_.async_wait([&](const boost::system::error_code&) { accept(shared); });
        return;
      }
      if (!error) {
        const auto exchange = std::make_shared<Exchange>(
            std::make_shared<Channel>(std::move(socket), tls_ ? &*tls_ : nullptr), shared);
        exchanges_.push_back(exchange);
        exchange->start();
      }
      accept(shared);
    });
  }

  // Makes room: at the cost of a client that has yet to ask, before one that takes its answer.
  bool cut_oldest() {
    return cut_oldest(Exchange::Stage::reading) || cut_oldest(Exchange::Stage::writing);
  }

  bool cut_oldest(Exchange::Stage stage) {
    for (auto each = exchanges_.begin(); each != exchanges_.end(); ++each) {
      if (const auto exchange = each->lock(); exchange && exchange->stage() == stage) {
        exchange->cut();
        exchanges_.erase(each);
        return true;
      }
    }
    return false;
  }

  void wind_down(Answering& shared) {
    shared.is_stopping = true;
    acceptor_.close();
    while (cut_oldest()) {
    }
  }

  asio::io_context io_;
  std::optional<asio::ssl::context> tls_;
  Tcp::acceptor acceptor_;
  asio::steady_timer pause_;
  std::list<std::weak_ptr<Exchange>> exchanges_;  // The oldest first.
};

Listener::Listener(const ListenOptions& options, size_t largest_body)
    : socket_(std::make_unique<Socket>(options)),
      largest_body_(largest_body),
      url_(fmt::format("{}://{}:{}", options.certificate.empty() ? "http" : "https",
                       contains(options.host, ":") ? '[' + options.host + ']' : options.host,
                       socket_->port())) {}

Listener::~Listener() = default;

void Listener::serve(const Handler& handler, const std::stop_token& stop) {
  socket_->serve(handler, largest_body_, stop);
}

}  // namespace lockstep::server
