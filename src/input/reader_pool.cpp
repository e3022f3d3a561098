#include "input/reader_pool.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <stop_token>
#include <thread>

#include "backend/context.hpp"
#include "base/fail.hpp"
#include "base/paths.hpp"
#include "input/pipes.hpp"

namespace coverseek {
namespace {

using Clock = std::chrono::steady_clock;

/// How often the job's caller gets a chance to end it.
constexpr std::chrono::milliseconds interruption_period{100};

class ReaderProcess {
 public:
  ReaderProcess(const std::string& program, Feature feature) : channel_(spawn(program, feature)) {
    const std::optional<Message> greeting = channel_.receive();
    if (!greeting) fail("{} does not start: {}", program, cause_of_death());
    decoder_ = greeting->text;
  }
  ReaderProcess(const ReaderProcess&) = delete;
  ~ReaderProcess() { reap(); }

  Channel& channel() { return channel_; }
  [[nodiscard]] const std::string& decoder() const { return decoder_; }

  /// Call this only after the channel has closed.
  std::string cause_of_death() {
    const int status = reap();
    if (!WIFSIGNALED(status)) return fmt::format("exit status {}", WEXITSTATUS(status));
    return WTERMSIG(status) == SIGPROF ? "it took too long" : strsignal(WTERMSIG(status));
  }

 private:
  Descriptor spawn(std::string program, Feature feature) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
      fail_with_errno("a reader cannot be started");
    }
    Descriptor ours(ends[0]);
    const Descriptor theirs(ends[1]);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, theirs.get(), STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    std::string feature_name(to_string(feature));
    char* arguments[] = {program.data(), feature_name.data(), nullptr};
    const int error = posix_spawn(&pid_, program.c_str(), &actions, nullptr, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = error;
    if (error != 0) fail_with_errno(program + " cannot be started");
    return ours;
  }

  int reap() {
    int status = 0;
    if (pid_ == 0) return status;
    kill(pid_, SIGKILL);
    while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
    }
    pid_ = 0;
    return status;
  }

  pid_t pid_ = 0;
  Channel channel_;
  std::string decoder_;
};

/// Hands out files to read, and puts their messages back in order.
class Mailbox {
 public:
  std::size_t next_file() { return next_file_++; }

  /// Blocks while the mailbox is full, unless the consumer is waiting for this very message.
  void put(std::size_t file, Message message, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    room_.wait(lock, stop,
               [&] { return bytes_ < most_bytes || (file == wanted_ && waiting_[file].empty()); });
    bytes_ += size_of(message);
    waiting_[file].push_back(std::move(message));
    if (file == wanted_) arrival_.notify_one();
  }

  void put(std::exception_ptr error) {
    const std::lock_guard lock(mutex_);
    error_ = std::move(error);
    arrival_.notify_one();
  }

  /// Empty if no message about `file` has come by `deadline`.
  std::optional<Message> take(std::size_t file, Clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    wanted_ = file;
    std::deque<Message>& queue = waiting_[file];
    room_.notify_all();
    if (!arrival_.wait_until(lock, deadline, [&] { return error_ || !queue.empty(); })) return {};
    if (error_) std::rethrow_exception(error_);
    Message message = std::move(queue.front());
    queue.pop_front();
    bytes_ -= size_of(message);
    if (message.kind == Message::Kind::end) waiting_.erase(file);
    return message;
  }

 private:
  static constexpr std::size_t most_bytes = std::size_t{64} << 20;

  static std::size_t size_of(const Message& message) {
    return 1024 + message.track.chroma.size() * (sizeof(Beat) + sizeof(float));
  }

  std::atomic<std::size_t> next_file_ = 0;
  std::mutex mutex_;
  std::condition_variable_any room_;
  std::condition_variable arrival_;
  std::map<std::size_t, std::deque<Message>> waiting_;
  std::size_t wanted_ = 0;
  std::size_t bytes_ = 0;
  std::exception_ptr error_;
};

/// One thread's reader processes. Each starts when it is first needed, and again after a crash.
class Readers {
 public:
  using Put = std::function<void(Message)>;

  Readers(const ReaderOptions& options, std::stop_token stop)
      : options_(options), stop_(std::move(stop)) {}

  /// Gives `put` every message about `path`. Throws only if a reader does not start.
  void read(const std::string& path, const Put& put) {
    is_pipe(path) ? read_pipe(path, put) : read_regular_file(path, put);
  }

 private:
  void read_pipe(const std::string& path, const Put& put) {
    std::optional<PipeCopy> copy;
    try {
      copy.emplace(path, stop_);
    } catch (const std::exception& error) {
      return put({Message::Kind::end, error.what(), {}});
    }
    read_regular_file(copy->path(), [&](Message message) {
      if (message.track.id == copy->path()) message.track.id = path;
      put(std::move(message));
    });
  }

  void read_regular_file(const std::string& path, const Put& put) {
    const FileKind kind = file_kind(path);
    const bool is_audio = kind == FileKind::audio || kind == FileKind::other;
    auto& reader = is_audio ? audio_reader_ : feature_reader_;
    if (is_audio && !reader && !exists(options_.audio_reader))
      return put({Message::Kind::end, no_audio_reader, {}});
    if (!reader)
      reader.emplace(is_audio ? options_.audio_reader : options_.feature_reader, options_.feature);
    if (!relay(*reader, path, put)) reader.reset();
  }

  /// Passes on all that `reader` says of one file. Returns false if the reader died.
  bool relay(ReaderProcess& reader, const std::string& path, const Put& put) const {
    const std::stop_callback interrupt(stop_, [&] { reader.channel().shut_down(); });
    reader.channel().send({Message::Kind::request, path, {}});
    reader.channel().flush();
    while (auto message = reader.channel().receive()) {
      const bool last = message->kind == Message::Kind::end;
      put(std::move(*message));
      if (last) return true;
    }
    put({Message::Kind::end, fmt::format("its decoder crashed ({})", reader.cause_of_death()), {}});
    return false;
  }

  const ReaderOptions& options_;
  std::stop_token stop_;
  std::optional<ReaderProcess> feature_reader_;
  std::optional<ReaderProcess> audio_reader_;
};

}  // namespace

std::string try_reader(const std::filesystem::path& program) {
  return ReaderProcess(program, Feature::hpcp).decoder();
}

void read_files(std::span<const std::string> paths, const ReaderOptions& options,
                const Runtime& runtime,
                const std::function<void(std::size_t, Message&&)>& consume) {
  Mailbox mailbox;
  const auto keep_reading = [&](const std::stop_token& stop) {
    try {
      Readers readers(options, stop);
      for (std::size_t file = 0;
           !stop.stop_requested() && (file = mailbox.next_file()) < paths.size();) {
        readers.read(paths[file],
                     [&](Message message) { mailbox.put(file, std::move(message), stop); });
      }
    } catch (...) {
      mailbox.put(std::current_exception());
    }
  };
  std::vector<std::jthread> threads;
  while (threads.size() < std::min(runtime.context().workers().size(), paths.size()))
    threads.emplace_back(keep_reading);

  Clock::time_point deadline = Clock::now() + interruption_period;
  for (std::size_t file = 0; file < paths.size();) {
    if (Clock::now() >= deadline) {
      runtime.context().allow_interruption();
      deadline = Clock::now() + interruption_period;
    }
    std::optional<Message> message = mailbox.take(file, deadline);
    if (!message) continue;
    const Message::Kind kind = message->kind;
    if (kind == Message::Kind::note) {
      runtime.notice(fmt::format("{}: {}", paths[file], message->text));
    } else {
      consume(file, std::move(*message));
    }
    if (kind == Message::Kind::end) ++file;
  }
}

}  // namespace coverseek
