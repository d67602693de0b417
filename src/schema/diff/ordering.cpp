#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "base/error.h"
#include "base/text.h"
#include "schema/diff/steps.h"

namespace lockstep::schema {
namespace {

// A depth-first walk over steps that are numbered in their preferred order.
class Walk {
 public:
  explicit Walk(const std::deque<Step>& steps) : marks_(steps.size()) {
    for (const Step& step : steps) {
      steps_.push_back(&step);
    }
    std::ranges::stable_sort(steps_, {},
                             [](const Step* step) { return std::tie(step->phase, step->rank); });
    for (size_t i = 0; i < steps_.size(); ++i) {
      for (const std::string& event : steps_[i]->signals) {
        signallers_[event].push_back(i);
      }
    }
  }

  std::vector<Operation> run() {
    std::vector<Operation> operations;
    for (size_t first = 0; first < steps_.size(); ++first) {
      enter(first);
      while (!path_.empty()) {
        Visit& visit = path_.back();
        if (visit.next < visit.before.size()) {
          enter(visit.before[visit.next++]);
          continue;
        }
        if (!steps_[visit.step]->operation.sql.empty() || steps_[visit.step]->shares_statement) {
          operations.push_back(steps_[visit.step]->operation);
        }
        marks_[visit.step] = Mark::done;
        path_.pop_back();
      }
    }
    return operations;
  }

 private:
  enum class Mark { unseen, on_path, done };

  struct Visit {
    size_t step;
    std::vector<size_t> before;
    size_t next = 0;
  };

  void enter(size_t step) {
    if (marks_[step] == Mark::on_path) {
      throw cycle_through(step);
    }
    if (marks_[step] == Mark::done) {
      return;
    }
    marks_[step] = Mark::on_path;
    Visit visit{.step = step};
    for (const std::string& event : steps_[step]->waits) {
      if (const auto found = signallers_.find(event); found != signallers_.end()) {
        visit.before.insert(visit.before.end(), found->second.begin(), found->second.end());
      }
    }
    std::erase(visit.before, step);
    std::ranges::sort(visit.before);
    path_.push_back(std::move(visit));
  }

  Error cycle_through(size_t step) const {
    std::vector<std::string> names;
    for (auto at = std::ranges::find(path_, step, &Visit::step); at != path_.end(); ++at) {
      const Operation& operation = steps_[at->step]->operation;
      names.push_back(operation.type + ' ' + operation.object);
    }
    return make_error("DEPENDENCY_CYCLE",
                      "these operations each need the next one first: {}; make the change in "
                      "two stages",
                      join(names, ", "));
  }

  std::vector<const Step*> steps_;
  std::unordered_map<std::string_view, std::vector<size_t>> signallers_;
  std::vector<Mark> marks_;
  std::vector<Visit> path_;
};

}  // namespace

std::vector<Operation> order(const std::deque<Step>& steps) { return Walk(steps).run(); }

}  // namespace lockstep::schema
