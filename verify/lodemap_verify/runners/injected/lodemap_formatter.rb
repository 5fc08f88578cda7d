# Chooses the examples to run, and writes each result as a line of JSON.
# It loads no library: one that loads before Bundler may be another version than the project's.
module LodemapRSpec
  ESCAPED = /["\\\x00-\x1f]/

  def self.json(value)
    case value
    when Hash then "{#{value.map { |key, inner| "#{json(key)}:#{json(inner)}" }.join(',')}}"
    when Array then "[#{value.map { |inner| json(inner) }.join(',')}]"
    when Numeric then value.to_s
    else
      text = value.to_s.dup.force_encoding('UTF-8').scrub
      "\"#{text.gsub(ESCAPED) { |sign| format('\u%04x', sign.ord) }}\""
    end
  end

  # The groups around an example, outermost first, and then the example.
  def self.chain(metadata)
    found = [metadata]
    group = metadata[:example_group]
    while group
      found.unshift(group)
      group = group[:parent_example_group]
    end
    found
  end

  def self.title(metadata)
    metadata[:description_args].empty? ? '' : metadata[:description].to_s.split.join(' ')
  end

  def self.titles(metadata)
    chain(metadata).map { |each| title(each) }.reject(&:empty?)
  end

  # Each line is a file's full path, a tab, and titles joined by `::`.
  def self.wanted
    lines = File.read(ENV['LODEMAP_REPORTER'], encoding: 'UTF-8').split("\n")
    lines.map { |line| line.split("\t", 2) }.group_by { |path, _| File.expand_path(path) }
  end

  def self.wanted?(wanted, metadata)
    id = "#{titles(metadata).join('::')}::".dup.force_encoding('UTF-8')
    # Shared examples are written in another file than the one that runs them.
    files = chain(metadata).map { |each| each[:absolute_file_path] } << File.expand_path(metadata[:rerun_file_path])
    files.any? do |file|
      wanted.fetch(file, []).any? { |_, names| names.empty? || id.start_with?("#{names}::") }
    end
  end
end

class LodemapFormatter
  RSpec::Core::Formatters.register self, :example_finished, :dump_summary

  def initialize(_output)
    @path = "#{ENV['LODEMAP_REPORTER']}.events"
  end

  def example_finished(notification)
    example = notification.example
    result = example.execution_result
    error = result.status == :failed ? result.exception : nil
    errors = error.respond_to?(:all_exceptions) ? error.all_exceptions : [error].compact
    write(
      file: File.expand_path(example.metadata[:rerun_file_path]),
      titles: LodemapRSpec.titles(example.metadata),
      position: example.metadata[:scoped_id].split(':').map(&:to_i),
      untitled: example.metadata[:description_args].empty? ? 1 : 0,
      outcome: result.status,
      seconds: result.run_time.to_f.round(6),
      kind: errors.first && errors.first.class.name,
      message: errors.first && errors.first.message,
      details: error && notification.message_lines.join("\n"),
      stack: errors.flat_map { |each| each.backtrace || [] }.first(200)
    )
  end

  def dump_summary(_summary)
    write(left: RSpec.world.wants_to_quit ? 1 : 0)
  end

  private

  def write(event)
    File.open(@path, 'ab') { |file| file.puts(LodemapRSpec.json(event)) }
  end
end

wanted = LodemapRSpec.wanted
unless wanted.empty?
  RSpec.configure do |config|
    # Groups are asked too, and only an example has a result.
    unwanted = ->(_, each) { each.key?(:execution_result) && !LodemapRSpec.wanted?(wanted, each) }
    config.filter_run_excluding(scoped_id: unwanted)
  end
end
