#include "engines/http/client.h"

#include <curl/curl.h>

#include <algorithm>

#include "base/cancellation.h"
#include "base/system_defaults.h"
#include "base/text.h"
#include "base/utf8.h"
#include "base/version.h"

namespace lockstep::http {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kPollMilliseconds = 50;

// One turn of libcurl may deliver a hundred times this.
constexpr long kReceiveBuffer = 32L << 10;

void initialize_once() {
  [[maybe_unused]] static const int done = curl_global_init(CURL_GLOBAL_DEFAULT);
}

void set_unless_empty(CURL* transfer, CURLoption option, const std::string& value) {
  if (!value.empty()) {
    curl_easy_setopt(transfer, option, value.c_str());
  }
}

void refuse_line_breaks(std::string_view name, std::string_view value) {
  if (value.find_first_of("\r\n") != std::string_view::npos) {
    throw make_error("INVALID_LOCATION", "the value for {} holds a line break; remove it", name);
  }
}

}  // namespace

Client::Client(Endpoint endpoint, SessionOptions options)
    : endpoint_(std::move(endpoint)), options_(std::move(options)) {
  static_assert(sizeof error_text_ >= CURL_ERROR_SIZE);
  initialize_once();
  pool_.reset(curl_multi_init());
  transfer_.reset(curl_easy_init());
  if (!pool_ || !transfer_) {
    throw std::bad_alloc();
  }
  configure();
}

void Client::free_transfer(void* transfer) { curl_easy_cleanup(transfer); }
void Client::free_pool(void* pool) { curl_multi_cleanup(pool); }
void Client::free_list(curl_slist* list) { curl_slist_free_all(list); }

void Client::configure() {
  CURL* const transfer = transfer_.get();
  curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(transfer, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
  curl_easy_setopt(transfer, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(transfer, CURLOPT_BUFFERSIZE, kReceiveBuffer);
  curl_easy_setopt(transfer, CURLOPT_CONNECTTIMEOUT_MS,
                   static_cast<long>(options_.connect_timeout.count()));
  curl_easy_setopt(transfer, CURLOPT_ERRORBUFFER, error_text_.data());
  curl_easy_setopt(transfer, CURLOPT_HEADERFUNCTION, on_header);
  curl_easy_setopt(transfer, CURLOPT_HEADERDATA, this);
  curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, on_body);
  curl_easy_setopt(transfer, CURLOPT_WRITEDATA, this);
  curl_easy_setopt(transfer, CURLOPT_USERAGENT,
                   fmt::format("{}/{}", kApplicationName, program_version()).c_str());

  curl_easy_setopt(transfer, CURLOPT_SSL_VERIFYPEER, endpoint_.verify ? 1L : 0L);
  curl_easy_setopt(transfer, CURLOPT_SSL_VERIFYHOST, endpoint_.verify ? 2L : 0L);
  set_unless_empty(transfer, CURLOPT_CAINFO,
                   endpoint_.ca_file.empty() ? trusted_certificates() : endpoint_.ca_file);
  set_unless_empty(transfer, CURLOPT_SSLCERT, endpoint_.certificate_file);
  set_unless_empty(transfer, CURLOPT_SSLKEY, endpoint_.key_file);

  if (!endpoint_.token.empty()) {
    refuse_line_breaks("the access token", endpoint_.token);
    curl_easy_setopt(transfer, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(transfer, CURLOPT_XOAUTH2_BEARER, endpoint_.token.c_str());
  } else if (endpoint_.password) {
    curl_easy_setopt(transfer, CURLOPT_USERNAME, endpoint_.user.c_str());
    curl_easy_setopt(transfer, CURLOPT_PASSWORD, endpoint_.password->c_str());
  }
}

size_t Client::on_header(char* bytes, size_t size, size_t count, void* client) {
  auto& self = *static_cast<Client*>(client);
  const std::string_view line(bytes, size * count);
  if (line.starts_with("HTTP/")) {
    self.headers_.clear();
  } else if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
    self.headers_.emplace_back(line.substr(0, colon), trim(line.substr(colon + 1)));
  }
  self.has_all_headers_ = trim(line).empty();
  self.last_heard_ = Clock::now();
  return line.size();
}

size_t Client::on_body(char* bytes, size_t size, size_t count, void* client) {
  static_cast<Client*>(client)->arrived_.append(bytes, size * count);
  return size * count;
}

void Client::set_headers(const Headers& headers) {
  // Without these, libcurl would wait for leave to send a long body, and call it a form.
  header_list_.reset(curl_slist_append(nullptr, "Expect:"));
  if (std::ranges::find(headers, "Content-Type", &Headers::value_type::first) == headers.end()) {
    curl_slist_append(header_list_.get(), "Content-Type: text/plain; charset=utf-8");
  }
  for (const auto& [name, value] : headers) {
    refuse_line_breaks(name, value);
    curl_slist_append(header_list_.get(), fmt::format("{}: {}", name, value).c_str());
  }
  curl_easy_setopt(transfer_.get(), CURLOPT_HTTPHEADER, header_list_.get());
}

int Client::send(Request request) {
  close();
  throw_if_cancelled(options_.stop);
  request_ = std::move(request);
  CURL* const transfer = transfer_.get();
  set_headers(request_.headers);
  curl_easy_setopt(transfer, CURLOPT_URL, (endpoint_.origin + request_.target).c_str());
  curl_easy_setopt(transfer, CURLOPT_HTTPGET, 1L);
  curl_easy_setopt(transfer, CURLOPT_NOBODY, request_.method == "HEAD" ? 1L : 0L);
  if (request_.method == "POST") {
    curl_easy_setopt(transfer, CURLOPT_POSTFIELDSIZE_LARGE,
                     static_cast<curl_off_t>(request_.body.size()));
    curl_easy_setopt(transfer, CURLOPT_POSTFIELDS, request_.body.data());
  }
  curl_easy_setopt(transfer, CURLOPT_CUSTOMREQUEST, request_.method.c_str());
  headers_.clear();
  has_all_headers_ = false;
  arrived_.clear();
  error_text_[0] = '\0';
  outcome_ = CURLE_OK;
  curl_multi_add_handle(pool_.get(), transfer);
  running_ = true;

  await_body(request_.grace);
  // libcurl takes an answer that is cut inside its headers for one without a body.
  if (outcome_ == CURLE_OK && !has_all_headers_) {
    outcome_ = CURLE_PARTIAL_FILE;
  }
  if (arrived_.empty() && outcome_ != CURLE_OK) {
    throw failure();
  }
  long status = 0;
  curl_easy_getinfo(transfer, CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

void Client::await_body(std::chrono::milliseconds grace) {
  last_heard_ = Clock::now() + grace;
  while (running_ && arrived_.empty()) {
    throw_if_cancelled(options_.stop);
    int count = 0;
    if (const CURLMcode code = curl_multi_perform(pool_.get(), &count); code != CURLM_OK) {
      throw make_error("CONNECTION_FAILED", "{}", curl_multi_strerror(code));
    }
    if (const CURLMsg* const ended = curl_multi_info_read(pool_.get(), &count)) {
      outcome_ = ended->data.result;
      close();
    } else if (arrived_.empty()) {
      if (options_.stall_timeout.count() > 0 &&
          Clock::now() - last_heard_ > options_.stall_timeout) {
        throw stalled_error(options_);
      }
      curl_multi_poll(pool_.get(), nullptr, 0, kPollMilliseconds, nullptr);
    }
  }
}

bool Client::receive(std::string& body) {
  await_body();
  if (!arrived_.empty()) {
    body += arrived_;
    arrived_.clear();
    return true;
  }
  if (outcome_ != CURLE_OK) {
    throw failure();
  }
  return false;
}

std::string Client::receive_all(size_t limit) {
  std::string body;
  while (receive(body)) {
    if (body.size() > limit) {
      throw make_error("LIMIT_EXCEEDED", "one answer of the server is longer than {} MiB",
                       limit >> 20);
    }
  }
  return body;
}

void Client::close() noexcept {
  if (std::exchange(running_, false)) {
    curl_multi_remove_handle(pool_.get(), transfer_.get());
  }
}

void Client::send_farewell(Request request) noexcept {
  close();
  try {
    const auto patience = std::chrono::seconds(2);
    Client(endpoint_, {.connect_timeout = patience, .stall_timeout = patience})
        .send(std::move(request));
  } catch (const std::exception&) {
    return;  // A server that cannot be reached cannot be told.
  }
}

std::optional<std::string> Client::header(std::string_view name) const {
  std::optional<std::string> last;
  for (const auto& [key, value] : headers_) {
    if (equal_ignoring_case(key, name)) {
      last = value;
    }
  }
  return last;
}

bool Client::is_framed() const {
  return header("Content-Length") ||
         contains(to_lower(header("Transfer-Encoding").value_or("")), "chunked");
}

Error Client::failure() const {
  const auto code = static_cast<CURLcode>(outcome_);
  const char* const cause = error_text_[0] != '\0' ? error_text_.data() : curl_easy_strerror(code);
  switch (code) {
    case CURLE_URL_MALFORMAT:
      return make_error("INVALID_LOCATION", "{}", cause);
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_SSL_CERTPROBLEM:
      return make_error("TLS_FAILED", "{}; check the host's name, sslrootcert, sslcert and sslkey",
                        cause);
    case CURLE_SSL_CONNECT_ERROR:
      return make_error("CONNECTION_FAILED", "{}; if the port has no TLS, add ?ssl=false", cause);
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
      return make_error("CONNECTION_FAILED", "{}", cause);
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY:
      return make_error("INVALID_LOCATION",
                        "the port does not speak HTTP; give the HTTP port, or add ?ssl=true");
    default:
      return make_error("CONNECTION_LOST", "{}; check the server and the network, then run again",
                        cause);
  }
}

Error status_error(int status, std::string_view body) {
  constexpr size_t kLongestQuote = 300;
  std::string text = fmt::format("the server answered with HTTP status {}", status);
  if (body = trim(body); !body.empty() && !body.starts_with('<')) {
    text += fmt::format(" ({})", printable(body.substr(0, kLongestQuote)));
  }
  if (status == 401 || status == 403) {
    return make_error("AUTHENTICATION_FAILED", "{}; check the user and the password or token",
                      text);
  }
  if (status >= 500 || status == 408 || status == 410 || status == 429) {
    return make_error("SERVER_ERROR", "{}", text);
  }
  return make_error("INVALID_LOCATION", "{}; check the host, the port and the ssl option", text);
}

}  // namespace lockstep::http
