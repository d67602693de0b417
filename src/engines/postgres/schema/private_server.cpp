#include "engines/postgres/schema/private_server.h"

#include <fcntl.h>
#include <glob.h>
#include <pwd.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <span>

#include "base/cancellation.h"
#include "base/text.h"

namespace lockstep::schema::postgres {
namespace {

namespace fs = std::filesystem;

constexpr const char* kBinVariable = "LOCKSTEP_POSTGRES_BIN";
constexpr size_t kLargestLog = size_t{1} << 24;
constexpr auto kLongestStart = std::chrono::minutes(2);

// Where Debian's and Red Hat's packages put each version, off the PATH.
constexpr std::array kPackagedFolders{"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin"};

constexpr std::array kServerSettings{
    "listen_addresses=",
    "unix_socket_directories=.",
    "port=5432",
    "fsync=off",
    "full_page_writes=off",
    "synchronous_commit=off",
    "autovacuum=off",
    "wal_level=minimal",
    "max_wal_senders=0",
    "max_connections=10",
    "shared_buffers=64MB",
    "max_locks_per_transaction=8192",
    "dynamic_shared_memory_type=mmap",
    "allow_in_place_tablespaces=on",
    "log_min_messages=fatal",
};

// PostgreSQL refuses to run as root.
std::optional<Account> server_account() {
  if (geteuid() != 0) {
    return std::nullopt;
  }
  const passwd* const nobody = getpwnam("nobody");
  return nobody != nullptr ? Account{nobody->pw_uid, nobody->pw_gid} : Account{65534, 65534};
}

// Root's own TMPDIR may be closed to the account that runs the server.
std::string reachable_root(bool changes_account) {
  std::error_code ignored;
  for (fs::path at = fs::canonical(temporary_root(), ignored);
       changes_account && at.has_relative_path(); at = at.parent_path()) {
    if ((fs::status(at, ignored).permissions() & fs::perms::others_exec) == fs::perms::none) {
      return "/tmp";
    }
  }
  return fs::absolute(temporary_root());
}

std::vector<std::string> candidate_folders() {
  if (const std::string chosen = environment_variable(kBinVariable); !chosen.empty()) {
    return split(chosen, ':');
  }
  std::vector<std::string> folders = split(environment_variable("PATH"), ':');
  for (const char* pattern : kPackagedFolders) {
    glob_t found{};
    glob(pattern, 0, nullptr, &found);
    const std::span paths(found.gl_pathv, found.gl_pathc);
    folders.insert(folders.end(), paths.rbegin(), paths.rend());
    globfree(&found);
  }
  return folders;
}

// Zero if the folder holds no server that runs.
int version_in(const std::string& folder, const ChildOptions& options,
               const std::stop_token& stop) {
  if (!find_program(folder + "/initdb") ||
      ChildProcess({folder + "/postgres", "--version"}, options).wait(stop) != 0) {
    return 0;
  }
  const std::string text = read_file(options.log, kLargestLog);
  const auto first = std::ranges::find_if(text, is_digit);
  const std::string digits(first, std::find_if_not(first, text.end(), is_digit));
  return static_cast<int>(parse_integer(digits).value_or(0));
}

// A newer server takes all that an older one does, so it is the nearer.
std::string find_binaries(int wanted, const ChildOptions& options, const std::stop_token& stop) {
  std::map<int, std::string> installed;
  for (const std::string& candidate : candidate_folders()) {
    const std::string folder = fs::absolute(candidate.empty() ? "." : candidate);
    if (const int version = version_in(folder, options, stop)) {
      if (wanted == 0 || version == wanted) {
        return folder;
      }
      installed.emplace(version, folder);
    }
  }
  if (installed.empty()) {
    throw make_error("SCRATCH_UNAVAILABLE",
                     "reading SQL files or models takes a scratch server, and PostgreSQL's initdb "
                     "was not found; install the server's package, set {} to its folder, or give "
                     "--scratch URL or --offline",
                     kBinVariable);
  }
  const auto newer = installed.upper_bound(wanted);
  return newer != installed.end() ? newer->second : installed.rbegin()->second;
}

}  // namespace

PrivateServer::PrivateServer(int version, const std::string& superuser,
                             const SessionOptions& session)
    : account_(server_account()), folder_(reachable_root(account_.has_value())) {
  if (account_ && chown(folder_.path().c_str(), account_->user, account_->group) != 0) {
    throw make_error("SCRATCH_FAILED", "cannot hand over {}: {}", folder_.path(), errno_text());
  }
  ChildOptions options = child_options();
  const std::string bin = find_binaries(version, options, session.stop);
  const std::string data = folder_.file("data");
  if (ChildProcess({bin + "/initdb", "--pgdata", data, "--username", superuser, "--auth=trust",
                    "--encoding=UTF8", "--locale=C", "--no-sync", "--wal-segsize=1"},
                   options)
          .wait(session.stop) != 0) {
    throw failure("initdb");
  }

  std::vector<std::string> command{bin + "/postgres", "-D", data};
  for (const char* setting : kServerSettings) {
    command.insert(command.end(), {"-c", setting});
  }
  options.end_signal = SIGQUIT;
  server_ = std::make_unique<ChildProcess>(std::move(command), options);
  wait_until_ready(session.stop);

  // Every option that a PG* variable could redirect is set; only a list can set hostaddr to
  // nothing.
  const std::string socket = socket_folder_.emplace(data).text();
  location_ = {.scheme = "postgresql",
               .user = superuser,
               .host = socket + ',' + socket,
               .port = "5432",
               .path = "postgres",
               .options = {{"hostaddr", ","},
                           {"options", "-c jit=off"},
                           {"sslmode", "disable"},
                           {"gssencmode", "disable"},
                           {"channel_binding", "disable"},
                           {"target_session_attrs", "any"}}};
}

ChildOptions PrivateServer::child_options() const {
  return {.log = folder_.file("log"),
          .folder = folder_.path(),
          .environment = {{"LC_ALL=C", "TZ=UTC", "PATH=/usr/bin:/bin",
                           "LD_LIBRARY_PATH=" + environment_variable("LD_LIBRARY_PATH")}},
          .account = account_};
}

// The last line of postmaster.pid is the server's status, as pg_ctl reads it.
void PrivateServer::wait_until_ready(const std::stop_token& stop) {
  const std::string status = folder_.file("data/postmaster.pid");
  const auto deadline = std::chrono::steady_clock::now() + kLongestStart;
  while (!fs::exists(status) || !trim(read_file(status, kLargestLog)).ends_with("\nready")) {
    if (server_->poll() || std::chrono::steady_clock::now() > deadline) {
      throw failure("postgres");
    }
    sleep_unless_cancelled(std::chrono::milliseconds(3), stop);
  }
}

Error PrivateServer::failure(std::string_view program) const {
  constexpr size_t kShown = 600;
  const std::string log = read_file(folder_.file("log"), kLargestLog);
  return make_error("SCRATCH_FAILED",
                    "the scratch server's {} failed; --scratch URL is the other way:\n{}", program,
                    trim(log.substr(log.size() - std::min(log.size(), kShown))));
}

}  // namespace lockstep::schema::postgres
