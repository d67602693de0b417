// The server's bounds, met through bare sockets.

#include <arpa/inet.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include "base/handle.h"
#include "base/text.h"
#include "server/harness.h"

namespace lockstep::test {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class RawClient {
 public:
  RawClient(const TestServer& server, std::string_view bytes)
      : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const int small = 2048;
    setsockopt(socket_.get(), SOL_SOCKET, SO_RCVBUF, &small, sizeof small);
    const auto port =
        static_cast<uint16_t>(std::stoi(server.url().substr(server.url().rfind(':') + 1)));
    const sockaddr_in address{
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
              0);
    write(bytes);
  }

  void write(std::string_view bytes) const {
    send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }

  // Until the server ends the connection, or `most` bytes have come.
  std::string read(size_t most = size_t{1} << 30) const {
    std::string text(most < 4096 ? most : 4096, ' ');
    std::string answer;
    for (ssize_t size = 1; size > 0 && answer.size() < most;) {
      size = recv(socket_.get(), text.data(), text.size(), MSG_WAITALL);
      answer.append(text, 0, std::max<ssize_t>(size, 0));
    }
    return answer;
  }

  bool is_open() const {
    char byte = 0;
    return recv(socket_.get(), &byte, 1, MSG_DONTWAIT | MSG_PEEK) < 0 && errno == EAGAIN;
  }

 private:
  FileDescriptor socket_;
};

TEST(ServerWire, RefusesEndlessHeadersAndWhatIsNotHttp) {
  const TestServer server("");
  const auto answer = [&](const std::string& bytes) { return RawClient(server, bytes).read(); };
  const std::string endless(1 << 20, 'a');
  EXPECT_THAT(answer("GET /" + endless), StartsWith("HTTP/1.1 431"));
  EXPECT_THAT(answer("GET / HTTP/1.1\r\nA: " + endless), HasSubstr("HEADERS_TOO_LARGE"));
  EXPECT_THAT(answer("GET / HTTP/1.1\r\n" + join(std::vector<std::string>(20'000, "A: b"), "\r\n")),
              StartsWith("HTTP/1.1 431"));
  EXPECT_THAT(answer("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1;" + endless),
              StartsWith("HTTP/1.1 4"));
  EXPECT_THAT(answer("\x16\x03\x01 hello\r\n\r\n"), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(answer("HEAD /healthz HTTP/1.1\r\n\r\n"),
              testing::AllOf(StartsWith("HTTP/1.1 200"), EndsWith("\r\n\r\n")));
}

TEST(ServerWire, EndsAConnectionWhoseHeadersOnlyTrickle) {
  const TestServer server("");
  const RawClient client(server, "GET /");
  wait_until([&] {
    client.write("a");
    return !client.is_open();
  });
  EXPECT_EQ(client.read(), "");
}

TEST(ServerWire, MakesRoomByEndingTheOldestIdleConnection) {
  const TestServer server("");
  std::vector<RawClient> idle;
  while (idle.size() < 700) {
    idle.emplace_back(server, "");
  }
  EXPECT_EQ(server.call("GET /healthz").status, 200);
  EXPECT_FALSE(idle.front().is_open());
  EXPECT_TRUE(idle.back().is_open());
}

TEST(ServerWire, HoldsOnlySoManyUnfinishedBodies) {
  const TestServer server("");
  std::vector<RawClient> clients;
  std::map<std::string, int> statuses;
  while (clients.size() < 50) {
    ++statuses[clients
                   .emplace_back(
                       server,
                       "POST / HTTP/1.1\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n")
                   .read(12)];
  }
  EXPECT_EQ(statuses, (std::map<std::string, int>{{"HTTP/1.1 100", 48}, {"HTTP/1.1 429", 2}}));
}

// The idle ones are still open afterwards, so the answer did not wait for their time to run out.
TEST(ServerWire, AnswersBehindIdleConnectionsAndStalledDownloads) {
  const std::string table = "CREATE TABLE t (k text PRIMARY KEY);";
  const Database source(
      "sqlite",
      table + "INSERT INTO t SELECT printf('%02000d', value) FROM generate_series(1, 4000)");
  const Database target("sqlite", table);
  TestServer server(fmt::format("connections: {{old: '{}', new: '{}'}}\nmappings: {{t: {}}}",
                                source.url(), target.url(), mapping_json("t")));
  server.run();
  const std::string download =
      "GET /api/v1/runs/1/mismatches.csv HTTP/1.1\r\nAuthorization: Bearer " + server.token() +
      "\r\n\r\n";
  std::vector<RawClient> clients;
  std::map<std::string, int> statuses;
  while (clients.size() < 100) {
    ++statuses[clients.emplace_back(server, download).read(12)];
  }
  EXPECT_EQ(statuses, (std::map<std::string, int>{{"HTTP/1.1 200", 32}, {"HTTP/1.1 429", 68}}));
  while (clients.size() < 600) {
    clients.emplace_back(server, "GET /");
  }
  EXPECT_EQ(server.call("GET /healthz").status, 200);
  EXPECT_TRUE(clients[100].is_open());

  while (clients.size() < 760) {
    clients.emplace_back(server, "");
  }
  EXPECT_EQ(server.call("GET /healthz").status, 200);
  EXPECT_THAT(clients[1].read(), EndsWith("\r\n0\r\n\r\n"));

  EXPECT_EQ(server.stop(SIGTERM).code, 0);
  EXPECT_THAT(clients[0].read(), Not(EndsWith("\r\n0\r\n\r\n")));
}

}  // namespace
}  // namespace lockstep::test
