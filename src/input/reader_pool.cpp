#include "input/reader_pool.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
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

namespace coverseek {
namespace {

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

  /// Once the channel has closed.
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

  /// Waits while too many messages are waiting, unless the consumer has run out.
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

  Message take(std::size_t file) {
    std::unique_lock lock(mutex_);
    wanted_ = file;
    std::deque<Message>& queue = waiting_[file];
    room_.notify_all();
    arrival_.wait(lock, [&] { return error_ || !queue.empty(); });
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

/// Passes on all that `reader` says of one file. Returns false if the reader died of it.
bool relay(ReaderProcess& reader, const std::string& path, const std::stop_token& stop,
           const std::function<void(Message)>& put) {
  const std::stop_callback interrupt(stop, [&] { reader.channel().shut_down(); });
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
      std::optional<ReaderProcess> feature_reader;
      std::optional<ReaderProcess> audio_reader;
      for (std::size_t file = 0;
           !stop.stop_requested() && (file = mailbox.next_file()) < paths.size();) {
        const auto put = [&](Message message) { mailbox.put(file, std::move(message), stop); };
        const FileKind kind = file_kind(paths[file]);
        const bool is_audio = kind != FileKind::hdf5 && kind != FileKind::npy;
        auto& reader = is_audio ? audio_reader : feature_reader;
        if (is_audio && !reader && !exists(options.audio_reader)) {
          put({Message::Kind::end, no_audio_reader, {}});
          continue;
        }
        if (!reader)
          reader.emplace(is_audio ? options.audio_reader : options.feature_reader, options.feature);
        if (!relay(*reader, paths[file], stop, put)) reader.reset();
      }
    } catch (...) {
      mailbox.put(std::current_exception());
    }
  };
  std::vector<std::jthread> threads;
  while (threads.size() < std::min(runtime.context().workers().size(), paths.size()))
    threads.emplace_back(keep_reading);

  for (std::size_t file = 0; file < paths.size();) {
    Message message = mailbox.take(file);
    const bool last = message.kind == Message::Kind::end;
    consume(file, std::move(message));
    if (last) ++file;
  }
}

}  // namespace coverseek
