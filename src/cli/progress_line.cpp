#include "cli/progress_line.h"

#include <fmt/format.h>
#include <unistd.h>

#include <condition_variable>
#include <cstdio>
#include <mutex>

#include "base/quantities.h"

namespace lockstep::cli {
namespace {

using std::chrono::milliseconds;

constexpr const char* kClearLine = "\r\x1b[K";

void paint_until(const std::stop_token& stop, const Progress& progress) {
  const auto start = std::chrono::steady_clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any wakeup;
  bool painted = false;
  while (!wakeup.wait_for(lock, stop, milliseconds(250), [&] { return stop.stop_requested(); })) {
    const auto elapsed = duration_cast<milliseconds>(std::chrono::steady_clock::now() - start);
    std::fputs((kClearLine + describe_progress(progress, elapsed)).c_str(), stderr);
    painted = true;
  }
  std::fputs(painted ? kClearLine : "", stderr);
}

}  // namespace

ProgressLine::ProgressLine(const Progress& progress, bool enabled) {
  if (enabled && isatty(STDERR_FILENO) == 1) {
    painter_ =
        std::jthread([&progress](const std::stop_token& stop) { paint_until(stop, progress); });
  }
}

std::string describe_progress(const Progress& progress, milliseconds elapsed) {
  const uint64_t read = progress.rows_read;
  const uint64_t expected = progress.rows_expected;
  const uint64_t rate = read * 1000 / std::max<uint64_t>(elapsed.count(), 1);
  std::string text = fmt::format("{}, {} rows/s", count_of(read, "row"), format_count(rate));
  if (progress.tables_total > 1) {
    text = fmt::format("{} of {}, {}", format_count(progress.tables_done),
                       count_of(progress.tables_total, "table"), text);
  }
  if (rate > 0 && expected > read) {
    text +=
        ", about " + format_duration(std::chrono::seconds((expected - read) / rate + 1)) + " left";
  }
  return text;
}

}  // namespace lockstep::cli
