# shellcheck shell=bash
# Runs: sshd ssh sftp
# The server talks over a pipe. Before the login it runs under a seccomp filter.
# It gets an account file of its own, since the real account need not allow logins.
echo "tester:x:$(id -u):$(id -g)::$PWD:/bin/sh" >passwd
echo "tester:x:$(id -g):" >group
export NSS_WRAPPER_PASSWD=$PWD/passwd NSS_WRAPPER_GROUP=$PWD/group
export LD_PRELOAD=$LD_PRELOAD:libnss_wrapper.so
ssh-keygen -q -t ed25519 -N '' -f host
ssh-keygen -q -t rsa -b 2048 -N '' -f user
cat >sshd.conf <<END
HostKey $PWD/host
AuthorizedKeysFile $PWD/user.pub
StrictModes no
Subsystem sftp internal-sftp
END
words 300000 >sent
printf 'put sent %s\nget %s back\n' "$PWD/there" "$PWD/there" |
    sftp -F none -C -b - -i user -o IdentityAgent=none -o StrictHostKeyChecking=no \
        -o UserKnownHostsFile=known -o "ProxyCommand=/usr/sbin/sshd -i -e -f sshd.conf" here >&2
digest <back
