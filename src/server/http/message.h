#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/json_writer.h"

namespace lockstep::server {

// HTTP as the routes see it. Only this folder knows the library.

struct Request {
  std::string method;
  std::vector<std::string> path;  // Its segments, each decoded on its own.
  std::map<std::string, std::string> query;
  std::map<std::string, std::string> headers;  // By their names in lower case.
  std::string body;

  // Empty if it is absent.
  std::string header(const std::string& name) const;
};

using BodySink = std::function<void(std::string_view)>;

struct Response {
  int status = 200;
  std::string content_type = "application/json";
  std::string body;
  std::map<std::string, std::string> headers;

  // If set, it writes the body. An exception cuts the connection, so that a part cannot pass for
  // the whole.
  std::function<void(const BodySink&)> stream;
};

// One object, with the members that `write` adds.
Response json_response(const std::function<void(JsonWriter&)>& write, int status = 200);

// The status follows from the error's code, or else from its class.
Response error_response(const Error& error);

}  // namespace lockstep::server
