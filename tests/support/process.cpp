#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>

#include "base/handle.h"
#include "base/text.h"
#include "support/paths.h"

namespace lockstep::test {
namespace {

constexpr size_t kLargestOutput = size_t{1} << 30;

}  // namespace

Process::Process(const std::vector<std::string>& command, const Launch& launch) {
  std::ofstream(streams_.file("in")) << launch.input;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const Handle<posix_spawn_file_actions_t, posix_spawn_file_actions_destroy> owned(&actions);
  constexpr int kWrite = O_WRONLY | O_CREAT;
  posix_spawn_file_actions_addopen(&actions, 0, streams_.file("in").c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, streams_.file("out").c_str(), kWrite, 0600);
  posix_spawn_file_actions_addopen(&actions, 2, streams_.file("err").c_str(), kWrite, 0600);

  std::vector<std::string> words{"env"};
  if (!launch.folder.empty()) {
    words.push_back("--chdir=" + launch.folder);
  }
  words.insert(words.end(), launch.environment.begin(), launch.environment.end());
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) {
    arguments[i] = words[i].data();
  }
  if (posix_spawnp(&id_, arguments[0], &actions, nullptr, arguments.data(), environ) != 0) {
    throw std::runtime_error("cannot start " + command.at(0));
  }
}

Process::~Process() {
  if (id_ != 0) {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
}

void Process::signal(int number) const {
  if (id_ != 0) {
    kill(id_, number);
  }
}

std::string Process::out_so_far() const { return read_file(streams_.file("out"), kLargestOutput); }

std::string Process::err_so_far() const { return read_file(streams_.file("err"), kLargestOutput); }

int Process::peak_megabytes() const {
  std::ifstream status("/proc/" + std::to_string(id_) + "/status");
  int kilobytes = 0;
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  if (!(status >> kilobytes)) {
    throw std::runtime_error("the process has ended");
  }
  return kilobytes / 1024;
}

Finished Process::wait() {
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  return {.code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = read_file(streams_.file("out"), kLargestOutput),
          .err = err_so_far()};
}

std::vector<std::string> lockstep_command(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), program_path());
  return arguments;
}

Finished run_lockstep(const std::vector<std::string>& arguments, const Launch& launch) {
  return Process(lockstep_command(arguments), launch).wait();
}

std::string run_checked(const std::vector<std::string>& command, const Launch& launch) {
  Finished finished = Process(command, launch).wait();
  if (finished.code != 0) {
    throw std::runtime_error(join(command, " ") + " failed: " + finished.err);
  }
  return std::move(finished.out);
}

void wait_until(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("the awaited condition never held");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

}  // namespace lockstep::test
