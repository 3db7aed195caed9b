# This makes a flaky test fail on demand: `flakeodds run --recipe FILE`.
# To prove a fix with it: `flakeodds prove --base REF --recipe FILE`.
version: 1
test:
  name: TestFlush
  class: example.com/queue
  file: queue_test.go
  runner: gotestsum
cause: timing
env:
  TZ: Pacific/Kiritimati
gap: 2s
copies: 4
pauses:
  for: 150ms
  every: 5ms
after:
  - name: TestFill
    class: example.com/queue
    titles: [TestFill]
shuffle: 7
random-seed: 3
clock:
  crosses: midnight
  after-reading: 2
race: true
delays:
  - file: queue.go
    line: 12
    point: late
    thread: other
    by: 1ms
    times: 5
    source: go q.flush()
passes-after:
  - name: TestOpen
failure:
  message: 'queue_test.go:31: not flushed'
  file: queue_test.go
  line: 31
  source: t.Fail()
  seen-without-recipe: true
commit: 0123456789abcdef
