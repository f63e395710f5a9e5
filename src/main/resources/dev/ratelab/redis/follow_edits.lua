local namespace = ARGV[#ARGV]
if redis.call('EXISTS', namespace .. 'edited:%1$s'%2$s) > 0 then
%3$s
follow_edits(namespace, '%1$s', {%4$s}, RULES)
end
