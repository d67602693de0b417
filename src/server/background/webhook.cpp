#include "server/background/webhook.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <algorithm>

#include "base/json_writer.h"
#include "base/text.h"
#include "config/variables.h"
#include "engines/http/client.h"
#include "report/markup.h"
#include "report/wording.h"

namespace lockstep::server {
namespace {

constexpr auto kPatience = std::chrono::seconds(10);

std::string signature(const std::string& secret, const std::string& body) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
       reinterpret_cast<const unsigned char*>(body.data()), body.size(),
       reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return "sha256=" + to_hex(digest);
}

// The gate on a run's own notices has no rows, and so only the codes that it failed on.
TableResult announced_result(Store& store, const Announcement& change) {
  const StoredRun run = read_run(store, std::to_string(change.run));
  const auto found = std::ranges::find(run.results, change.result, &StoredResult::id);
  return change.mapping.empty() || found == run.results.end()
             ? TableResult{.failed_on = run.failed_on}
             : found->table;
}

std::string describe_change(const TableResult& table) {
  const std::string counts = table.error ? table.error->code() : describe_counts(table.counts);
  return table.failed_on.empty()
             ? counts
             : counts + (counts.empty() ? "" : "; ") + "fails on " + join(table.failed_on, ", ");
}

}  // namespace

Webhook::Webhook(Site& site, std::string console_url)
    : site_(site),
      console_url_(std::move(console_url)),
      secret_(expand_variables(site.settings().webhook_secret)) {
  const std::string url = expand_variables(site.settings().webhook);
  if (url.empty()) {
    return;
  }
  if (!url.starts_with("http://") && !url.starts_with("https://")) {
    throw make_error("INVALID_CONFIG", "server.webhook must start with http:// or https://");
  }
  origin_ = url.substr(0, url.find_first_of("/?", url.find("//") + 2));
  target_ = url.substr(origin_.size());
}

// It holds no value and no error message, since a message may quote one.
std::string Webhook::message_for(Store& store, const Announcement& change) const {
  const bool is_of_run = change.mapping.empty();
  const TableResult table = announced_result(store, change);
  const std::string link = fmt::format("{}/#/runs/{}{}", console_url_, change.run,
                                       is_of_run ? "" : '/' + percent_encode(change.mapping));
  const std::string detail = describe_change(table);
  JsonWriter json;
  json.begin_object()
      .member("format", 1)
      .member("event", is_of_run ? "gate_changed" : "verdict_changed")
      .member("mapping", is_of_run ? std::nullopt : std::optional(change.mapping))
      .member("run", change.run)
      .member("verdict", change.verdict)
      .member("previous_verdict",
              change.previous.empty() ? std::nullopt : std::optional(change.previous))
      .member("mismatches", table.counts.differences())
      .member("error_code", table.error ? std::optional(table.error->code()) : std::nullopt)
      .member("failed_on", table.failed_on)
      .member("url", link)
      // Chat services show this member, and read <...> in it as a link or a mention.
      .member("text", fmt::format("Lockstep: {} is now {}{} {}",
                                  is_of_run ? "the gate on notices" : escape_markup(change.mapping),
                                  change.verdict, detail.empty() ? "" : " (" + detail + ")", link));
  return json.end_object().take();
}

void Webhook::post(const std::string& body, const std::stop_token& stop) const {
  http::Client client({.origin = origin_},
                      {.stop = stop, .connect_timeout = kPatience, .stall_timeout = kPatience});
  http::Request request{.method = "POST",
                        .target = target_,
                        .headers = {{"Content-Type", "application/json"}},
                        .body = body};
  if (!secret_.empty()) {
    request.headers.emplace_back("X-Lockstep-Signature", signature(secret_, body));
  }
  if (const int status = client.send(std::move(request)); status / 100 != 2) {
    throw make_error("WEBHOOK_FAILED", "it answered {}, and will be tried again", status);
  }
}

void Webhook::deliver_pending(const std::stop_token& stop) {
  if (origin_.empty()) {
    return;
  }
  const std::unique_ptr<Project> project = site_.open_project();
  Store& store = project->store();
  for (auto pending = pending_announcements(store); !pending.empty();
       pending = pending_announcements(store)) {
    for (const Announcement& change : pending) {
      try {
        // A first verdict is news only if it is bad.
        if (!change.previous.empty() || change.verdict != to_string(Verdict::match)) {
          post(message_for(store, change), stop);
        }
      } catch (const Error&) {
        ++failures_;
        throw;
      }
      mark_announced(store, change);
    }
  }
}

}  // namespace lockstep::server
