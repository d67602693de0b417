#include "server/http/wire.h"

#include <curl/curl.h>

#include "base/handle.h"
#include "base/quantities.h"
#include "base/text.h"

namespace lockstep::server {
namespace {

namespace beast_http = boost::beast::http;

// Of the request line and the headers together, and of a chunk's own header.
constexpr uint32_t kLargestHeaders = 32 << 10;

constexpr std::string_view kCommonHeaders =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; img-src "
    "'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Referrer-Policy: no-referrer\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Cache-Control: no-store\r\n"
    "Connection: close\r\n";

std::string to_std(boost::beast::string_view text) { return {text.data(), text.size()}; }

Error headers_too_large() {
  return make_error("HEADERS_TOO_LARGE", "the address and the headers are larger than {}",
                    count_of(kLargestHeaders, "byte"));
}

std::string percent_decode(const std::string& text) {
  int size = 0;
  const Handle<char, curl_free> decoded(curl_easy_unescape(nullptr, text.c_str(), 0, &size));
  return {decoded.get(), static_cast<size_t>(size)};
}

// The first of a repeated name counts.
std::map<std::string, std::string> parse_query(std::string_view query) {
  std::map<std::string, std::string> parameters;
  for (const std::string& pair : split(replace_all(query, "+", " "), '&')) {
    const size_t equals = std::min(pair.find('='), pair.size());
    if (equals > 0) {
      parameters.try_emplace(percent_decode(pair.substr(0, equals)),
                             percent_decode(pair.substr(std::min(equals + 1, pair.size()))));
    }
  }
  return parameters;
}

}  // namespace

RequestParser::RequestParser(size_t largest_body) : largest_body_(largest_body) {
  parser_.header_limit(kLargestHeaders);
  parser_.body_limit(largest_body);
}

void RequestParser::parse(std::string& input) {
  boost::system::error_code error;
  while (!error && !is_done() && !input.empty()) {
    input.erase(0, parser_.put(boost::asio::buffer(input), error));
  }
  const bool needs_more = error == beast_http::error::need_more;
  if (error == beast_http::error::header_limit || (needs_more && input.size() > kLargestHeaders)) {
    throw headers_too_large();
  }
  if (error == beast_http::error::body_limit) {
    throw make_error("BODY_TOO_LARGE",
                     "the body is larger than {}; send less, or raise server.max_body",
                     count_of(largest_body_, "byte"));
  }
  if (error && !needs_more) {
    throw make_error("BAD_REQUEST", "this is not an HTTP/1.1 request: {}", error.message());
  }
}

bool RequestParser::awaits_leave_to_send() const {
  return boost::beast::iequals(parser_.get()[beast_http::field::expect], "100-continue");
}

bool RequestParser::is_head() const { return parser_.get().method() == beast_http::verb::head; }

// The path is split before it is decoded, since a name may hold a slash.
Request RequestParser::take() {
  const std::string target = to_std(parser_.get().target());
  const size_t mark = std::min(target.find('?'), target.size());
  Request request{.method = is_head() ? "GET" : to_std(parser_.get().method_string()),
                  .query = parse_query(target.substr(std::min(mark + 1, target.size()))),
                  .body = std::move(parser_.get().body())};
  for (const std::string& segment : split(target.substr(0, mark), '/')) {
    request.path.push_back(percent_decode(segment));
  }
  for (const auto& field : parser_.get()) {
    request.headers.try_emplace(to_lower(to_std(field.name_string())), to_std(field.value()));
  }
  if (!request.body.empty() && (request.header("content-type").starts_with("multipart/form-data") ||
                                request.headers.contains("content-encoding"))) {
    throw make_error("BAD_REQUEST", "send the body as it is, neither as a form nor compressed");
  }
  return request;
}

std::string head_of(const Response& response) {
  const auto status = beast_http::int_to_status(static_cast<unsigned>(response.status));
  std::string head = fmt::format("HTTP/1.1 {} {}\r\n{}Content-Type: {}\r\n", response.status,
                                 to_std(beast_http::obsolete_reason(status)), kCommonHeaders,
                                 response.content_type);
  for (const auto& [name, value] : response.headers) {
    if (value.find_first_of("\r\n") == std::string::npos) {
      head += fmt::format("{}: {}\r\n", name, value);
    }
  }
  return head + (response.stream ? "Transfer-Encoding: chunked\r\n\r\n"
                                 : fmt::format("Content-Length: {}\r\n\r\n", response.body.size()));
}

std::string chunk_of(std::string_view part) {
  return fmt::format("{:x}\r\n{}\r\n", part.size(), part);
}

}  // namespace lockstep::server
