# No pod reaches the node, whoever creates it. These are the checks of Pod Security's level baseline, which cannot
# make an exception for Istio's init container. All checks of pods are one policy, since each policy slows each request.
rules:
  - {apiGroups: [""], resources: [pods, pods/ephemeralcontainers], operations: [CREATE, UPDATE]}
matchConditions:
  # A pod from before the guardrails can still lose its finalizers.
  - name: changes-the-spec
    expression: oldObject == null || object.spec != oldObject.spec
variables:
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
        [c.?livenessProbe, c.?readinessProbe, c.?startupProbe, c.?lifecycle.postStart, c.?lifecycle.preStop].exists(h,
          h.hasValue() && (h.value().?httpGet.host.hasValue() || h.value().?tcpSocket.host.hasValue())))
  - name: isPrivileged
    expression: |-
      variables.securityContexts.exists(s, s.?privileged.orValue(false) || s.?windowsOptions.hostProcess.orValue(false))
  - name: isUnconfined
    expression: |-
      variables.securityContexts.exists(s,
        s.?procMount.orValue('Default') != 'Default' ||
        s.?seccompProfile.type.orValue('') == 'Unconfined' || s.?appArmorProfile.type.orValue('') == 'Unconfined' ||
        has(s.seLinuxOptions) && (has(s.seLinuxOptions.user) || has(s.seLinuxOptions.role) ||
          !s.seLinuxOptions.?type.orValue('container_t').matches('^container(_init|_kvm|_engine)?_t$'))) ||
      object.metadata.?annotations.orValue({}).exists(key,
        key.startsWith('container.apparmor.security.beta.kubernetes.io/') &&
        object.metadata.annotations[key] == 'unconfined')
  - name: setsUnsafeSysctl
    expression: |-
      variables.spec.?securityContext.sysctls.orValue([]).exists(s, !(s.name in [
        'kernel.shm_rmid_forced', 'net.ipv4.ip_local_port_range', 'net.ipv4.ip_local_reserved_ports',
        'net.ipv4.ip_unprivileged_port_start', 'net.ipv4.ping_group_range', 'net.ipv4.tcp_syncookies',
        'net.ipv4.tcp_fin_timeout', 'net.ipv4.tcp_keepalive_intvl', 'net.ipv4.tcp_keepalive_probes',
        'net.ipv4.tcp_keepalive_time', 'net.ipv4.tcp_rmem', 'net.ipv4.tcp_wmem']))

  - name: capabilities
    expression: |-
      ['AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD', 'NET_BIND_SERVICE', 'SETFCAP',
       'SETGID', 'SETPCAP', 'SETUID', 'SYS_CHROOT']
  - name: withMoreCapabilities
    expression: |-
      variables.containers.filter(c,
        c.?securityContext.capabilities.add.orValue([]).exists(name, !(name in variables.capabilities)))
  # It runs Istio's program and nothing of the tenant's: no command, hook or probe, no file over the image's own,
  # and no variable that has a program load one. Other admission plugins mount tokens into every container.
  - name: istioInit
    expression: |-
      variables.spec.?initContainers.orValue([]).filter(c, c.name == 'istio-init' &&
        variables.istioImages.exists(image, [image, image.replace('docker.io/', '')].exists(name,
          c.image.find('^[^@]*/[^:@/]*') == name)) &&
        !has(c.command) && c.?args[?0].orValue('') == 'istio-iptables' &&
        !has(c.lifecycle) && !has(c.restartPolicy) && !has(c.envFrom) && !has(c.volumeDevices) && !has(c.workingDir) &&
        c.?env.orValue([]).all(e, !e.name.matches('^LD_|^GLIBC_|TABLES_|PATH$|ENV$')) &&
        c.?volumeMounts.orValue([]).all(m, m.mountPath.startsWith('/var/run/secrets/') && !m.mountPath.contains('..')) &&
        c.?securityContext.capabilities.add.orValue([]).all(name, name in ['NET_ADMIN', 'NET_RAW']))

  # An image that names no registry is from Docker Hub.
  - name: repositories
    expression: |-
      (variables.containers.map(c, c.image) + variables.volumes.map(v, has(v.image), v.image.reference))
        .map(image, image.matches('^([^/]*[.:A-Z][^/]*|localhost)/') ? image : 'docker.io/' + image)
        .map(image, image.find('^[^@]*/[^:@/]*'))
        .map(name, name.matches('^docker[.]io/[^/]*$') ? name.replace('/', '/library/') : name)
  - name: foreignImages
    expression: |-
      '*' in variables.registries ? [] : variables.repositories.filter(name,
        !variables.registries.exists(registry, (name + '/').startsWith(registry + '/')) &&
        !(name in variables.images) && !(name in variables.istioImages))
validations:
  - expression: "!variables.usesHost && !variables.probesAnotherHost"
    message: >-
      A pod may not use the node: no hostNetwork, hostPID, hostIPC, hostPath, hostPort, or host in a probe or hook. Use a
      Service and a PersistentVolumeClaim. Only guardrails.mode in the TenantSet changes that.
  - expression: "!variables.isPrivileged && !variables.isUnconfined && !variables.setsUnsafeSysctl"
    message: >-
      A pod may not be privileged, loosen seccomp, AppArmor, SELinux or procMount, or set an unsafe sysctl. What Pod
      Security's level baseline allows is allowed. Only guardrails.mode in the TenantSet changes that.
  - expression: variables.withMoreCapabilities.all(c, variables.istioInit.exists(init, init.name == c.name))
    message: >-
      A container may add only the capabilities of Pod Security's level baseline. Istio's unchanged init container may
      add NET_ADMIN and NET_RAW, if guardrails.istioImages in the TenantSet has its image.
  - expression: size(variables.foreignImages) == 0
    messageExpression: |-
      size(variables.foreignImages) == 0 ? '' :
      'The image ' + variables.foreignImages[0] + ' is not allowed. Allowed registries: ' +
      (size(variables.registries) > 0 ? variables.registries.join(', ') : 'none') +
      '. allow.registries in the TenantSet changes that.'
  - expression: |-
      !has(object.spec.priorityClassName) || '*' in variables.priorityClasses ||
      object.spec.priorityClassName in variables.priorityClasses
    messageExpression: |-
      'Allowed priority classes: ' + (size(variables.priorityClasses) > 0 ? variables.priorityClasses.join(', ') : 'none') +
      '. allow.priorityClasses in the TenantSet changes that.'
