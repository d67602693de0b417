#include "server/background/follower.h"

#include "app/follow/follow.h"
#include "base/output.h"
#include "report/wording.h"

namespace lockstep::server {
namespace {

// Just below the locks that stand for mappings; no run's id comes near.
constexpr int64_t kFollowerLock = (int64_t{1} << 30) - 1;

class ChangeLogger : public FollowListener {
 public:
  explicit ChangeLogger(std::function<void()> on_change) : on_change_(std::move(on_change)) {}

  void on_result(const TableResult& table, bool is_news) override {
    if (is_news) {
      const std::string remarks = table.error ? table.error->what() : describe_remarks(table);
      print_message(fmt::format("lockstep: following {}: {}{}{}", table.mapping,
                                to_string(table.verdict), remarks.empty() ? "" : ", ", remarks));
      on_change_();
    }
  }

 private:
  std::function<void()> on_change_;
};

}  // namespace

void Follower::keep_up() {
  std::shared_ptr<Project> project = site_.open_project();
  std::vector<std::string> names;
  std::string wanted;
  for (const Mapping& mapping : project->mappings()) {
    if (mapping.follow) {
      names.push_back(mapping.name);
      wanted += mapping.name + to_json(mapping_node(mapping));
      for (const std::string& connection : mapping.connections) {
        const auto found = project->contract().connections.find(connection);
        wanted += found == project->contract().connections.end() ? "" : found->second;
      }
    }
  }
  if (wanted == followed_ && !has_ended_) {
    return;
  }
  thread_ = {};
  if (failure_) {
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
  followed_ = wanted;
  if (!names.empty() && project->store().try_hold(kFollowerLock)) {
    has_ended_ = false;
    thread_ = std::jthread([this, project = std::move(project),
                            names](const std::stop_token& stop) { follow(*project, names, stop); });
  }
}

void Follower::follow(Project& project, const std::vector<std::string>& mappings,
                      const std::stop_token& stop) {
  try {
    RunSettings settings = site_.run_settings();
    settings.session.stop = stop;
    ChangeLogger logger(on_change_);
    follow_mappings(project, {.mappings = mappings, .outlasts_refusals = true}, settings, logger);
  } catch (const std::exception&) {
    failure_ = std::current_exception();
  }
  has_ended_ = true;
}

}  // namespace lockstep::server
