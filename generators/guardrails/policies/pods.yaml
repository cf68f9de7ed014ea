# No pod reaches the node, whoever creates it. These are the checks of Pod Security's level baseline, which cannot
# make an exception for Istio's init container or for allow.capabilities.
#
# Every pod waits for this, and the API server copies the pod for each policy and for its match conditions. So all
# checks of pods are one policy without any. It also works out every message, needed or not, so those stay simple.
rules:
  - {apiGroups: [""], resources: [pods, pods/ephemeralcontainers], operations: [CREATE, UPDATE]}
variables:
  # A pod from before the guardrails can still lose its finalizers.
  - name: keepsSpec
    expression: oldObject != null && object.spec == oldObject.spec
  - name: spec
    expression: dyn(object.spec)
  - name: containers
    expression: |-
      variables.spec.containers + variables.spec.?initContainers.orValue([]) +
      variables.spec.?ephemeralContainers.orValue([])
  - name: volumes
    expression: variables.spec.?volumes.orValue([])
  - name: securityContexts
    expression: ([variables.spec] + variables.containers).map(c, has(c.securityContext), c.securityContext)

  - name: usesHost
    expression: |-
      variables.spec.?hostNetwork.orValue(false) || variables.spec.?hostPID.orValue(false) ||
      variables.spec.?hostIPC.orValue(false) || variables.volumes.exists(v, has(v.hostPath)) ||
      variables.containers.exists(c, has(c.ports) && c.ports.exists(p, p.?hostPort.orValue(0) != 0))
  # The kubelet would make these calls from the node's network.
  - name: probesAnotherHost
    expression: |-
      variables.containers.exists(c,
        has(c.livenessProbe) && c.livenessProbe.?httpGet.or(c.livenessProbe.?tcpSocket).?host.hasValue() ||
        has(c.readinessProbe) && c.readinessProbe.?httpGet.or(c.readinessProbe.?tcpSocket).?host.hasValue() ||
        has(c.startupProbe) && c.startupProbe.?httpGet.or(c.startupProbe.?tcpSocket).?host.hasValue() ||
        has(c.lifecycle) && c.lifecycle.exists(hook, hook != 'stopSignal' &&
          c.lifecycle[hook].?httpGet.or(c.lifecycle[hook].?tcpSocket).?host.hasValue()))
  - name: isPrivileged
    expression: |-
      variables.securityContexts.exists(s,
        has(s.privileged) && s.privileged || has(s.procMount) && s.procMount != 'Default' ||
        has(s.windowsOptions) && s.windowsOptions.?hostProcess.orValue(false) ||
        has(s.seccompProfile) && s.seccompProfile.type == 'Unconfined' ||
        has(s.appArmorProfile) && s.appArmorProfile.type == 'Unconfined' ||
        has(s.seLinuxOptions) && (has(s.seLinuxOptions.user) || has(s.seLinuxOptions.role) ||
          !s.seLinuxOptions.?type.orValue('container_t').matches('^container(_init|_kvm|_engine)?_t$'))) ||
      has(object.metadata.annotations) && object.metadata.annotations.exists(key,
        key.startsWith('container.apparmor.security.beta.kubernetes.io/') &&
        object.metadata.annotations[key] == 'unconfined')
  - name: setsUnsafeSysctl
    expression: |-
      variables.spec.?securityContext.sysctls.orValue([]).exists(s, !(s.name in [
        'kernel.shm_rmid_forced', 'net.ipv4.ip_local_port_range', 'net.ipv4.ip_local_reserved_ports',
        'net.ipv4.ip_unprivileged_port_start', 'net.ipv4.ping_group_range', 'net.ipv4.tcp_syncookies',
        'net.ipv4.tcp_fin_timeout', 'net.ipv4.tcp_keepalive_intvl', 'net.ipv4.tcp_keepalive_probes',
        'net.ipv4.tcp_keepalive_time', 'net.ipv4.tcp_rmem', 'net.ipv4.tcp_wmem']))

  - name: baselineCapabilities
    expression: |-
      ['AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD', 'NET_BIND_SERVICE', 'SETFCAP',
       'SETGID', 'SETPCAP', 'SETUID', 'SYS_CHROOT']
  # SYS_RAWIO opens the node's I/O ports, and file capabilities give it even to a program that is not root and may not
  # gain privileges. Only a user namespace makes it harmless. A server without that feature drops hostUsers before this.
  - name: extraCapabilities
    expression: |-
      variables.capabilities.filter(name,
        name in ['IPC_LOCK', 'NET_RAW'] || name == 'SYS_RAWIO' && !variables.spec.?hostUsers.orValue(true))
  # It runs Istio's program and nothing of the tenant's: no command, hook or probe, no file over the image's own,
  # and no variable that has a program load one. Other admission plugins mount tokens into every container.
  - name: hasIstiosInit
    expression: |-
      variables.spec.?initContainers.orValue([]).exists(c, c.name == 'istio-init' &&
        (c.image.find('^[^@]*/[^:@/]*') in variables.istioImages ||
         'docker.io/' + c.image.find('^[a-z0-9_-]+/[^@:]*') in variables.istioImages) &&
        !has(c.command) && c.?args[?0].orValue('') == 'istio-iptables' &&
        !has(c.lifecycle) && !has(c.restartPolicy) && !has(c.envFrom) && !has(c.volumeDevices) && !has(c.workingDir) &&
        c.?env.orValue([]).all(e, !e.name.matches('^LD_|^GLIBC_|TABLES_|PATH$|ENV$')) &&
        c.?volumeMounts.orValue([]).all(m,
          m.mountPath.startsWith('/var/run/secrets/') && !m.mountPath.contains('..')) &&
        c.?securityContext.capabilities.add.orValue([]).all(name, name in ['NET_ADMIN', 'NET_RAW']))

  # Most images are settled as they are written. The others are first given their full name, as a runtime would.
  - name: unsettledImages
    expression: |-
      (variables.containers.map(c, c.image) + variables.volumes.map(v, has(v.image), v.image.reference)).filter(image,
        !(image.find('^[^@]*/[^:@/]*') in variables.knownImages) &&
        !variables.registries.exists(registry, image.startsWith(registry + '/')))
  - name: knownImages
    expression: variables.istioImages + variables.images
  - name: hasForeignImage
    expression: |-
      !('*' in variables.registries) && size(variables.unsettledImages) > 0 && variables.unsettledImages
        .map(image, image.matches('^([^/]*[.:A-Z][^/]*|localhost)/') ? image : 'docker.io/' + image)
        .map(image, image.find('^[^@]*/[^:@/]*'))
        .map(name, name.matches('^docker[.]io/[^/]*$') ? name.replace('/', '/library/') : name)
        .exists(name, !(name in variables.knownImages) &&
          !variables.registries.exists(registry, (name + '/').startsWith(registry + '/')))
validations:
  - expression: variables.keepsSpec || !variables.usesHost && !variables.probesAnotherHost
    message: >-
      A pod may not use the node: no hostNetwork, hostPID, hostIPC, hostPath, hostPort, or host in a probe or hook. Use a
      Service and a PersistentVolumeClaim. Only guardrails.mode in the TenantSet changes that.
  - expression: variables.keepsSpec || !variables.isPrivileged && !variables.setsUnsafeSysctl
    message: >-
      A pod may not be privileged, loosen seccomp, AppArmor, SELinux or procMount, or set an unsafe sysctl. What Pod
      Security's level baseline allows is allowed. Only guardrails.mode in the TenantSet changes that.
  - expression: |-
      variables.keepsSpec || variables.containers.all(c, c.name == 'istio-init' && variables.hasIstiosInit ||
        c.?securityContext.capabilities.add.orValue([]).all(name,
          name in variables.baselineCapabilities || name in variables.extraCapabilities))
    message: >-
      A container may add only the capabilities of Pod Security's level baseline, and those of allow.capabilities in the
      TenantSet. SYS_RAWIO would reach the node, so leave it out of capabilities.add, or else set hostUsers: false too.
      Istio's unchanged init container may add NET_ADMIN and NET_RAW, if guardrails.istioImages has its image.
  - expression: variables.keepsSpec || !variables.hasForeignImage
    messageExpression: |-
      'An image is not allowed. Allowed registries: ' +
      (size(variables.registries) > 0 ? variables.registries.join(', ') : 'none') +
      '. allow.registries in the TenantSet changes that.'
  - expression: |-
      variables.keepsSpec || !has(object.spec.priorityClassName) || '*' in variables.priorityClasses ||
      object.spec.priorityClassName in variables.priorityClasses
    messageExpression: |-
      'Allowed priority classes: ' +
      (size(variables.priorityClasses) > 0 ? variables.priorityClasses.join(', ') : 'none') +
      '. allow.priorityClasses in the TenantSet changes that.'
