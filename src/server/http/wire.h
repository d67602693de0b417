#pragma once

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <string>

#include "server/http/message.h"

// HTTP/1.1 as bytes, with no I/O.
namespace lockstep::server {

class RequestParser {
 public:
  explicit RequestParser(size_t largest_body);

  // Takes what it can from the start of `input`. Throws BAD_REQUEST, HEADERS_TOO_LARGE or
  // BODY_TOO_LARGE.
  void parse(std::string& input);

  bool has_headers() const { return parser_.is_header_done(); }
  bool is_done() const { return parser_.is_done(); }

  // These two need the headers.
  bool awaits_leave_to_send() const;
  bool is_head() const;

  // Once it is done. A HEAD is given as a GET.
  Request take();

 private:
  size_t largest_body_;
  boost::beast::http::request_parser<boost::beast::http::string_body> parser_;
};

inline constexpr std::string_view kLeaveToSend = "HTTP/1.1 100 Continue\r\n\r\n";

// The status line and the headers. The body of a stream follows in chunks.
std::string head_of(const Response& response);

// An empty part ends the body.
std::string chunk_of(std::string_view part);

}  // namespace lockstep::server
