#include "engines/mysql/login.h"

#include <mysql.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "engines/mysql/errors.h"
#include "source/session.h"

namespace lockstep::mysql {
namespace {

struct FileOption {
  std::string_view name;
  mysql_option option;
};

constexpr std::array kFileOptions{
    FileOption{"ssl_ca", MYSQL_OPT_SSL_CA},
    FileOption{"ssl_capath", MYSQL_OPT_SSL_CAPATH},
    FileOption{"ssl_cert", MYSQL_OPT_SSL_CERT},
    FileOption{"ssl_key", MYSQL_OPT_SSL_KEY},
    FileOption{"read_default_file", MYSQL_READ_DEFAULT_FILE},
};

struct UrlOptions {
  std::string socket;
  std::string ssl_mode;
};

UrlOptions apply_url_options(MYSQL* session, const Location& location) {
  UrlOptions options{.ssl_mode = "preferred"};
  for (const auto& [written, value] : location.options) {
    const std::string name = replace_all(to_lower(written), "-", "_");
    const auto* file = std::ranges::find(kFileOptions, name, &FileOption::name);
    if (file != kFileOptions.end()) {
      mysql_options(session, file->option, value.c_str());
      if (name.starts_with("ssl_ca") && options.ssl_mode == "preferred") {
        options.ssl_mode = "verify_ca";
      }
    } else if (name == "socket" || name == "unix_socket") {
      options.socket = value;
    } else if (name == "ssl_mode") {
      options.ssl_mode = to_lower(value);
    } else if (name != "charset") {  // SQLAlchemy URLs carry one; the session is always utf8mb4.
      throw make_error("INVALID_LOCATION",
                       "unknown option '{}'; the options are socket, ssl_mode, ssl_ca, "
                       "ssl_capath, ssl_cert, ssl_key and read_default_file",
                       written);
    }
  }
  return options;
}

// Returns whether the connection must be encrypted.
bool apply_ssl_mode(MYSQL* session, const std::string& mode) {
  const bool verify = mode == "verify_ca" || mode == "verify_identity";
  if (!verify && mode != "required" && mode != "preferred" && mode != "disabled") {
    throw make_error("INVALID_LOCATION",
                     "ssl_mode must be disabled, preferred, required, verify_ca or "
                     "verify_identity");
  }
  const my_bool yes = 1;
  if (mode != "disabled") {
    mysql_options(session, MYSQL_OPT_SSL_ENFORCE, &yes);
  }
  // From 3.4 the library verifies, and so demands TLS, unless it is told not to.
  const my_bool verifies = verify ? 1 : 0;
  mysql_options(session, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verifies);
  return verify || mode == "required";
}

void set_number(MYSQL* session, mysql_option option, int64_t number) {
  const auto value = static_cast<unsigned>(number);
  mysql_options(session, option, &value);
}

const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

}  // namespace

void close_session(st_mysql* session) { mysql_close(session); }

Session log_in(const Location& location, std::chrono::milliseconds connect_timeout,
               std::chrono::milliseconds read_timeout) {
  using std::chrono::ceil;
  using std::chrono::seconds;
  [[maybe_unused]] static const int initialized = mysql_library_init(0, nullptr, nullptr);
  Session owned(mysql_init(nullptr));
  MYSQL* const session = owned.get();
  mysql_options(session, MYSQL_READ_DEFAULT_GROUP, "lockstep");
  mysql_options(session, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  mysql_optionsv(session, MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", kApplicationName);
  set_number(session, MYSQL_OPT_CONNECT_TIMEOUT, ceil<seconds>(connect_timeout).count());
  set_number(session, MYSQL_OPT_READ_TIMEOUT, ceil<seconds>(read_timeout).count());
  set_number(session, MYSQL_OPT_WRITE_TIMEOUT, ceil<seconds>(read_timeout).count());
  set_number(session, MYSQL_OPT_LOCAL_INFILE, 0);
  const UrlOptions options = apply_url_options(session, location);
  const bool must_encrypt = apply_ssl_mode(session, options.ssl_mode);
  // The library takes "localhost" for the default socket, even beside a port.
  if (!location.port.empty() && options.socket.empty()) {
    set_number(session, MYSQL_OPT_PROTOCOL, MYSQL_PROTOCOL_TCP);
  }
  if (mysql_real_connect(session, or_null(location.host), or_null(location.user),
                         location.password ? location.password->c_str() : nullptr,
                         or_null(location.path),
                         static_cast<unsigned>(parse_integer(location.port).value_or(0)),
                         or_null(options.socket), 0) == nullptr) {
    throw classify(mysql_errno(session), mysql_error(session));
  }
  if (must_encrypt && mysql_get_ssl_cipher(session) == nullptr) {
    throw make_error("TLS_UNAVAILABLE", "the server offers no TLS, which ssl_mode demands");
  }
  // A silent reconnection would lose the snapshot and the pins.
  const my_bool no = 0;
  mysql_options(session, MYSQL_OPT_RECONNECT, &no);
  return owned;
}

}  // namespace lockstep::mysql
