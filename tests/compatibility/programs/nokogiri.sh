# shellcheck shell=bash
# Runs: ruby
ruby <<'END'
require 'digest'
require 'fiddle'
require 'nokogiri'
pages = 4.times.map do |t|
  Thread.new do
    page = Nokogiri::HTML((1..4000).map { |i| "<p class=c#{i % 7}>#{i * t}<b>x</b>" }.join)
    page.css('p.c3 b').each(&:remove)
    page.to_html
  end
end
puts Digest::MD5.hexdigest(pages.map(&:value).join)
strdup = Fiddle::Function.new(Fiddle.dlopen('libc.so.6')['strdup'], [:voidp], :voidp)
1000.times { |size| Fiddle.free(strdup.call('x' * size).to_i) }
END
