# frozen_string_literal: true

require 'json'

# Writes each example's result as a line of JSON, in the form of runner.Result, when `flakeodds test` runs a whole suite.
class FlakeoddsListener
  # An RSpec that an example starts must not add to the results.
  FOLDER = ENV.delete('FLAKEODDS_RESULTS')

  def dump_summary(summary)
    results = summary.examples.map { |example| result_of(example) }
    is_whole = summary.errors_outside_of_examples_count.zero? && summary.example_count == RSpec.world.example_count
    results << { name: 'the run, outside its examples', status: 'hook-failed' } unless is_whole
    lines = results.map { |result| "#{JSON.generate(result.merge(runner: 'rspec'))}\n" }
    File.write(File.join(FOLDER, "rspec-#{Process.pid}.jsonl"), lines.join)
  end

  private

  # The names are those that rspec_junit_formatter gives.
  def result_of(example)
    file = example.metadata[:rerun_file_path].delete_prefix('./')
    name = text(example.full_description)
    names = { class: file.sub(%r{\.[^/]*\z}, '').tr('/', '.'), name: name, file: file, titles: [name] }
    names.merge(outcome_of(example), nanoseconds: (example.execution_result.run_time.to_f * 1e9).round)
  end

  def outcome_of(example)
    status = example.execution_result.status
    return { status: 'skipped' } unless %i[passed failed].include?(status)

    # rspec-retry leaves these notes.
    retries = example.metadata[:retry_attempts].to_i
    error = example.exception || example.metadata[:retry_exceptions]&.first
    return { status: 'passed' } if status == :passed && retries.zero?

    failure = { type: error&.class&.name, message: text(error&.message), failure: text(error&.message) }
    failure.merge(status: 'failed', retries: retries, recovered: status == :passed)
  end

  def text(value)
    value.to_s.dup.force_encoding('UTF-8').scrub
  end
end

if FlakeoddsListener::FOLDER
  RSpec.configure do |config|
    config.before(:suite) { config.reporter.register_listener(FlakeoddsListener.new, :dump_summary) }
  end
end
